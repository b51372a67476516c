// The constants here are copied from cuda.h, independently of the library's own copy.
#include <bit>
#include <cstring>
#include <optional>
#include <sstream>

#include "tests/gpu/stand_in/machine.h"

using namespace stand_in;

namespace {

constexpr int invalid_value = 1, out_of_memory = 2, not_initialized = 3, invalid_device = 101,
              invalid_context = 201, not_found = 500, not_ready = 600;

/// Records a call and runs its body, unless it is to fail. The body gets the record.
int answer(const char* function, bool needs_context, const auto& body) {
  Machine& m = machine();
  const std::scoped_lock lock(m.mutex);
  m.calls.push_back({function, context_stack.empty() ? -1 : context_stack.back()->device});
  m.require(m.started, "cuInit comes first");
  m.require(!needs_context || !context_stack.empty(), "a context must be current");
  if (!m.started) return not_initialized;
  if (needs_context && context_stack.empty()) return invalid_context;
  if (const auto failure = m.failures.extract(function)) return failure.mapped();
  if constexpr (std::is_void_v<decltype(body(m, m.calls.back()))>) {
    body(m, m.calls.back());
    return 0;
  } else {
    return body(m, m.calls.back());
  }
}

Stream& stream_for(Call& call, void* handle) {
  call.stream = handle;
  Stream& stream = std::bit_cast<std::uintptr_t>(handle) <= 2 ? machine().default_streams.at(call.device)
                                                              : *static_cast<Stream*>(handle);
  machine().require(stream.device == call.device, "the stream is another context's");
  machine().require(!stream.is_destroyed, "the stream has been destroyed");
  return stream;
}

bool is_on_device(Call& call, std::uint64_t address, std::size_t bytes) {
  const Allocation* allocation = machine().allocation_at(address, call.bytes = bytes);
  const bool holds = allocation != nullptr && allocation->device == call.device;
  machine().require(holds, "the memory is not this device's");
  return holds;
}

/// Pageable memory is copied at once, after the stream's work.
void copy_in(Stream& stream, const void* host, const std::function<void()>& copy) {
  stream.pending.push_back(copy);
  if (machine().is_pinned(host)) return;
  machine().calls.back().function += " (pageable)";
  stream.finish();
}

void read_arguments(Call& call, const Function& function, void* const* arguments) {
  const std::size_t entry = function.ptx.find(".entry " + function.name + "(");
  std::istringstream words(function.ptx.substr(entry, function.ptx.find(')', entry) - entry));
  for (std::string word; words >> word;) {
    if (word != ".param" || !(words >> word)) continue;
    std::uint64_t value = 0;
    std::memcpy(&value, *arguments++, std::stoi(word.substr(2)) / 8);
    if (words >> word; word != ".ptr" || value == 0) continue;
    call.addresses.push_back(value);
    is_on_device(call, value, 0);
  }
}

/// No kernel runs, but the host reads the error flag that a range check writes. This returns its address and
/// value.
std::optional<std::pair<std::uint64_t, std::int64_t>> check_outcome(Machine& m, const Call& call) {
  if (call.kernel.find("report_first_bad_index") == std::string::npos) return std::nullopt;
  // The flag is the argument that has another argument 8 bytes after it.
  const auto is_position = [&](std::uint64_t address) {
    return std::ranges::count(call.addresses, address + 8) > 0;
  };
  return std::pair(*std::ranges::find_if(call.addresses, is_position),
                   std::exchange(m.next_check_fails, false) ? 0 : -1);
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned flags) {
  machine().started = true;
  return answer(__func__, false, [&](Machine&, Call&) { return flags == 0 ? 0 : invalid_value; });
}

int cuGetErrorName(int error, const char** name) {
  *name = error == out_of_memory ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_STAND_IN";
  return 0;
}

int cuGetErrorString(int /*error*/, const char** text) {
  *text = "it was told to";
  return 0;
}

int cuDeviceGetCount(int* count) {
  return answer(__func__, false, [&](Machine&, Call&) { *count = 2; });
}

// A device's handle is not its index.
int cuDeviceGet(int* device, int index) {
  *device = index + 100;
  return answer(__func__, false, [&](Machine&, Call&) { return index < 2 ? 0 : invalid_device; });
}

int cuDeviceGetName(char* name, int size, int device) {
  return answer(__func__, false,
                [&](Machine&, Call&) { std::strncpy(name, device == 100 ? "First" : "Second", size); });
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  return answer(__func__, false, [&](Machine&, Call&) { *bytes = device_bytes; });
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  *value = 9;
  return answer(__func__, false, [&](Machine&, Call&) { return attribute == 75 ? 0 : invalid_value; });
}

int cuDevicePrimaryCtxRetain(Context** context, int device) {
  return answer(__func__, false, [&](Machine& m, Call&) { *context = &m.contexts.at(device - 100); });
}

int cuCtxPushCurrent_v2(Context* context) {
  context_stack.push_back(context);
  return 0;
}

int cuCtxPopCurrent_v2(Context** context) {
  *context = context_stack.at(context_stack.size() - 1);
  context_stack.pop_back();
  return 0;
}

int cuCtxSynchronize() {
  return answer(__func__, true, [](Machine& m, Call& call) {
    std::ranges::for_each(m.streams_of(call.device), &Stream::finish);
  });
}

int cuMemAlloc_v2(std::uint64_t* memory, std::size_t bytes) {
  return answer(__func__, true, [&](Machine& m, Call& call) {
    std::size_t used = call.bytes = bytes;
    for (const auto& [address, allocation] : m.allocations) {
      used += allocation.device == call.device ? allocation.size : 0;
    }
    if (bytes == 0 || used > device_bytes) return bytes == 0 ? invalid_value : out_of_memory;
    *memory = m.allocate(call.device, bytes);
    ++m.live_objects;
    return 0;
  });
}

int cuMemFree_v2(std::uint64_t memory) {
  return answer(__func__, true, [&](Machine& m, Call& call) {
    m.require(std::ranges::all_of(m.streams_of(call.device), [](Stream* s) { return s->pending.empty(); }),
              "work may still use it");
    m.require(m.allocations.erase(memory) == 1, "it is no allocation");
    --m.live_objects;
  });
}

int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return answer(__func__, true, [&](Machine& m, Call&) {
    std::vector<std::byte> pinned(bytes);
    const std::byte* const first = pinned.data();
    *memory = m.pinned.emplace(first, std::move(pinned)).first->second.data();
    ++m.live_objects;
  });
}

int cuMemFreeHost(std::byte* memory) {
  return answer(__func__, true, [&](Machine& m, Call&) {
    m.require(m.pinned.erase(memory) == 1, "it is not pinned");
    --m.live_objects;
  });
}

int cuPointerGetAttribute(int* value, int attribute, std::uint64_t address) {
  return answer(__func__, false, [&](Machine& m, Call&) {
    const Allocation* allocation = m.allocation_at(address, 1);
    if (attribute != 9 || allocation == nullptr) return invalid_value;
    *value = allocation->device;
    return 0;
  });
}

int cuMemcpyHtoDAsync_v2(std::uint64_t to, const void* from, std::size_t bytes, void* stream) {
  return answer(__func__, true, [=](Machine& m, Call& call) {
    if (is_on_device(call, to, bytes)) {
      copy_in(stream_for(call, stream), from, [=, &m] { std::memcpy(m.bytes_at(to), from, bytes); });
    }
  });
}

int cuMemcpyDtoHAsync_v2(void* to, std::uint64_t from, std::size_t bytes, void* stream) {
  return answer(__func__, true, [=](Machine& m, Call& call) {
    if (is_on_device(call, from, bytes)) {
      stream_for(call, stream).pending.emplace_back([=, &m] { std::memcpy(to, m.bytes_at(from), bytes); });
    }
  });
}

int cuMemcpyDtoDAsync_v2(std::uint64_t to, std::uint64_t from, std::size_t bytes, void* stream) {
  return answer(__func__, true, [=](Machine& m, Call& call) {
    if (!is_on_device(call, to, bytes) || !is_on_device(call, from, bytes)) return;
    stream_for(call, stream).pending.emplace_back([=, &m] {
      std::memcpy(m.bytes_at(to), m.bytes_at(from), bytes);
    });
  });
}

int cuStreamGetCtx(const Stream* stream, Context** context) {
  return answer(__func__, false, [&](Machine& m, Call&) { *context = &m.contexts.at(stream->device); });
}

int cuStreamIsCapturing(void* stream, int* status) {
  return answer(__func__, true,
                [&](Machine&, Call& call) { *status = stream_for(call, stream).is_capturing ? 1 : 0; });
}

int cuStreamSynchronize(void* stream) {
  return answer(__func__, true, [&](Machine&, Call& call) { stream_for(call, stream).finish(); });
}

int cuStreamWaitEvent(void* stream, const Event* event, unsigned /*flags*/) {
  return answer(__func__, true, [&](Machine&, Call& call) {
    stream_for(call, stream).pending.emplace_back([event = *event] {
      while (!*event.reached) event.stream->step();
    });
  });
}

int cuEventCreate(Event** event, unsigned /*flags*/) {
  return answer(__func__, true, [&](Machine& m, Call&) {
    *event = new Event;
    ++m.live_objects;
  });
}

int cuEventRecord(Event* event, void* stream) {
  return answer(__func__, true, [&](Machine&, Call& call) {
    *event->reached = false;
    event->stream = &stream_for(call, stream);
    event->stream->pending.emplace_back([reached = event->reached] { *reached = true; });
  });
}

int cuEventQuery(const Event* event) {
  return answer(__func__, true, [&](Machine&, Call&) { return *event->reached ? 0 : not_ready; });
}

int cuEventDestroy_v2(const Event* event) {
  return answer(__func__, true, [&](Machine& m, Call&) {
    delete event;
    --m.live_objects;
  });
}

int cuModuleLoadDataEx(Function** module, const char* image, unsigned count, const int* options,
                       void* const* values) {
  return answer(__func__, true, [&](Machine& m, Call& call) {
    m.require(std::string_view(image).starts_with(".version"), "it is not PTX");
    for (unsigned i = 0; i < count; ++i) {
      if (options[i] == 0) m.register_cap = static_cast<unsigned>(std::bit_cast<std::uintptr_t>(values[i]));
    }
    *module = &m.functions.emplace_back(Function{call.device, image});
  });
}

int cuModuleGetFunction(Function** function, Function* module, const char* name) {
  return answer(__func__, true, [&](Machine&, Call&) {
    if (module->ptx.find(std::string(".entry ") + name + "(") == std::string::npos) return not_found;
    (*function = module)->name = name;
    return 0;
  });
}

int cuLaunchKernel(const Function* function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned x,
                   unsigned y, unsigned z, unsigned shared_bytes, void* stream, void* const* arguments,
                   void* const* extra) {
  return answer(__func__, true, [&](Machine& m, Call& call) {
    call.kernel = function->name;
    call.grid = {grid_x, grid_y, grid_z};
    call.block = {x, y, z};
    m.require(function->device == call.device, "the function is another context's");
    m.require(grid_x - 1 < 0x7fffffffU && grid_y - 1 < 65535 && grid_z - 1 < 65535,
              "the grid is out of range");
    m.require(std::uint64_t{x} * y * z - 1 < 1024 && z <= 64, "the block is out of range");
    m.require(shared_bytes <= 48 << 10, "more shared memory needs an attribute");
    m.require((shared_bytes > 0) == (function->ptx.find(".shared") != std::string::npos),
              "shared memory is not as declared");
    m.require(extra == nullptr, "arguments are given twice");
    read_arguments(call, *function, arguments);
    stream_for(call, stream).pending.emplace_back([&m, outcome = check_outcome(m, call)] {
      if (outcome) std::memcpy(m.bytes_at(outcome->first), &outcome->second, sizeof outcome->second);
    });
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
