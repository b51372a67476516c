#include <bit>

#include "tests/gpu/mock_cuda/machine.h"

namespace mock_cuda {
namespace {

/// Returns what is in `record`, clears it, and turns recording on.
template <class T>
T take(std::optional<T>& record) {
  const std::scoped_lock lock(machine().mutex);
  return std::exchange(record, T()).value_or(T());
}

}  // namespace

std::vector<Call> take_calls() { return take(machine().calls); }
std::vector<std::string> take_violations() { return std::exchange(machine().violations, {}); }
std::map<std::string, ptx::Traffic> take_traffic() { return take(machine().traffic); }

void fail_next(const std::string& function, int error) { machine().failures[function] = error; }
void set_skips_kernels(bool skips) { machine().skips_kernels = skips; }
void set_ptx_editor(std::function<std::string(std::string)> edit) { machine().edit_ptx = std::move(edit); }

void* make_stream(int device) {
  const std::scoped_lock lock(machine().mutex);
  return &machine().streams.emplace_back(Stream{device});
}

void destroy_stream(void* stream) { static_cast<Stream*>(stream)->is_destroyed = true; }
void set_capturing(void* stream, bool is_capturing) {
  static_cast<Stream*>(stream)->is_capturing = is_capturing;
}

void* make_buffer(int device, std::size_t bytes) {
  const std::scoped_lock lock(machine().mutex);
  return std::bit_cast<void*>(machine().memory.allocate(device, bytes));
}

int live_objects() { return machine().live_objects; }
int context_depth() { return context_stack.depth; }
unsigned last_register_cap() { return machine().register_cap; }

}  // namespace mock_cuda

// Python's tests call these through ctypes.

extern "C" void* mock_cuda_make_stream(int device) { return mock_cuda::make_stream(device); }
extern "C" void mock_cuda_destroy_stream(void* stream) { mock_cuda::destroy_stream(stream); }

/// The log has a line with the function and the stream of each call.
extern "C" const char* mock_cuda_take_log() {
  static std::string log;
  log.clear();
  for (const mock_cuda::Call& call : mock_cuda::take_calls()) {
    log += call.function + " " + std::to_string(std::bit_cast<std::uintptr_t>(call.stream)) + "\n";
  }
  return log.c_str();
}
