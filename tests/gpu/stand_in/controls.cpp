#include <bit>

#include "tests/gpu/stand_in/machine.h"

namespace stand_in {

std::vector<Call> take_calls() {
  const std::scoped_lock lock(machine().mutex);
  return std::exchange(machine().calls, {});
}

std::vector<std::string> take_violations() { return std::exchange(machine().violations, {}); }
void fail_next(const std::string& function, int error) { machine().failures[function] = error; }
void* make_stream(int device) { return &machine().streams.emplace_back(Stream{device}); }

void destroy_stream(void* stream) { static_cast<Stream*>(stream)->is_destroyed = true; }
void set_capturing(void* stream, bool is_capturing) {
  static_cast<Stream*>(stream)->is_capturing = is_capturing;
}
void fail_next_check() { machine().next_check_fails = true; }

void* make_buffer(int device, std::size_t bytes) {
  return std::bit_cast<void*>(machine().allocate(device, bytes));
}

int live_objects() { return machine().live_objects; }
int context_depth() { return static_cast<int>(context_stack.size()); }
unsigned last_register_cap() { return machine().register_cap; }

}  // namespace stand_in

// Python's tests call these through ctypes.

extern "C" void* stand_in_make_stream(int device) { return stand_in::make_stream(device); }
extern "C" void stand_in_destroy_stream(void* stream) { stand_in::destroy_stream(stream); }
extern "C" void stand_in_fail_next_check() { stand_in::fail_next_check(); }

/// The log has a line with the function and the stream of each call, and then a line for each violation.
extern "C" const char* stand_in_take_log() {
  static std::string log;
  log.clear();
  for (const stand_in::Call& call : stand_in::take_calls()) {
    log += call.function + " " + std::to_string(std::bit_cast<std::uintptr_t>(call.stream)) + "\n";
  }
  for (const std::string& violation : stand_in::take_violations()) log += "violation " + violation + "\n";
  return log.c_str();
}
