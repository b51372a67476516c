// The entry points for devices, contexts, memory and streams. Those for kernels are in kernels.cpp.
#include "tests/gpu/mock_cuda/machine.h"

using namespace mock_cuda;

namespace {

/// A device's handle is not its index.
constexpr int first_device_handle = 100;

/// Answers a call that only returns a value.
template <class T>
int answer_with(const char* function, T* result, std::type_identity_t<T> value, int error = 0) {
  return answer(function, Needs::nothing, [&](Machine&) {
    *result = value;
    return error;
  });
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned flags) {
  machine().started = true;
  return answer(__func__, Needs::nothing, [&](Machine&) { return flags == 0 ? 0 : invalid_value; });
}

int cuGetErrorName(int error, const char** name) {
  *name = error == out_of_memory ? "CUDA_ERROR_OUT_OF_MEMORY" : "CUDA_ERROR_MOCK";
  return 0;
}

int cuGetErrorString(int /*error*/, const char** text) {
  const std::scoped_lock lock(machine().mutex);
  thread_local std::string reason;
  reason = machine().violations.empty() ? "it was told to" : machine().violations[0];
  *text = reason.c_str();
  return 0;
}

int cuDeviceGetCount(int* count) { return answer_with(__func__, count, 2); }

int cuDeviceGet(int* device, int index) {
  return answer_with(__func__, device, first_device_handle + index, index < 2 ? 0 : invalid_device);
}

int cuDeviceGetName(char* name, int size, int device) {
  return answer(__func__, Needs::nothing, [&](Machine&) {
    std::strncpy(name, device == first_device_handle ? "First mock" : "Second mock", size);
    return 0;
  });
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  return answer_with(__func__, bytes, device_bytes);
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int compute_capability_major = 75;
  return answer_with(__func__, value, 9, attribute == compute_capability_major ? 0 : invalid_value);
}

int cuDevicePrimaryCtxRetain(Context** context, int device) {
  return answer_with(__func__, context, &machine().contexts.at(device - first_device_handle));
}

int cuCtxPushCurrent_v2(Context* context) {
  context_stack.contexts.at(context_stack.depth++) = context;
  return 0;
}

int cuCtxPopCurrent_v2(Context** context) {
  *context = context_stack.contexts.at(--context_stack.depth);
  return 0;
}

int cuCtxSynchronize() {
  return answer(__func__, Needs::context, [](Machine& m) {
    int result = 0;
    for (const Stream& stream : m.streams) {
      if (stream.device == m.call.device) result = m.wait_for(stream.end());
    }
    return result;
  });
}

int cuMemAlloc_v2(std::uint64_t* memory, std::size_t bytes) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    m.call.bytes = bytes;
    if (bytes == 0) return invalid_value;
    if (m.memory.used(m.call.device) + bytes > device_bytes) return out_of_memory;
    *memory = m.memory.allocate(m.call.device, bytes);
    ++m.live_objects;
    return 0;
  });
}

int cuMemFree_v2(std::uint64_t memory) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    --m.live_objects;
    return m.require(m.memory.free(memory), "it is not an allocation") ? 0 : invalid_value;
  });
}

int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    *memory = m.memory.pin(bytes);
    ++m.live_objects;
    return 0;
  });
}

int cuMemFreeHost(std::byte* memory) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    --m.live_objects;
    return m.require(m.memory.unpin(memory), "it is not pinned") ? 0 : invalid_value;
  });
}

int cuPointerGetAttribute(int* value, int attribute, std::uint64_t address) {
  constexpr int device_ordinal = 9;
  return answer(__func__, Needs::nothing, [&](Machine& m) {
    const Allocation* allocation = m.memory.find(address, 1);
    if (attribute != device_ordinal || allocation == nullptr) return invalid_value;
    *value = allocation->device;
    return 0;
  });
}

// Pageable memory is staged before the call returns. Pinned memory is not read until the copy runs.
int cuMemcpyHtoDAsync_v2(std::uint64_t to, const std::byte* from, std::size_t bytes, void* stream) {
  return answer(__func__, Needs::context, [=](Machine& m) {
    if (!m.require_on_device(to, bytes)) return invalid_value;
    if (m.memory.is_pinned(from)) {
      m.enqueue(stream, [=, &m] {
        if (!m.memory.is_pinned(from)) throw ptx::Fault("the pinned memory was freed before the copy ran");
        std::copy_n(from, bytes, m.memory.at(to));
      });
    } else {
      m.call.function += " (pageable)";
      m.enqueue(stream, [=, &m, staged = std::vector(from, from + bytes)] {
        std::ranges::copy(staged, m.memory.at(to));
      });
    }
    return 0;
  });
}

int cuMemcpyDtoHAsync_v2(std::byte* to, std::uint64_t from, std::size_t bytes, void* stream) {
  return answer(__func__, Needs::context, [=](Machine& m) {
    if (!m.require_on_device(from, bytes)) return invalid_value;
    m.enqueue(stream, [=, &m] { std::copy_n(m.memory.at(from), bytes, to); });
    return 0;
  });
}

int cuMemcpyDtoDAsync_v2(std::uint64_t to, std::uint64_t from, std::size_t bytes, void* stream) {
  return answer(__func__, Needs::context, [=](Machine& m) {
    if (!m.require_on_device(to, bytes) || !m.require_on_device(from, bytes)) return invalid_value;
    m.require(to + bytes <= from || from + bytes <= to, "the source and the destination overlap");
    m.enqueue(stream, [=, &m] { std::copy_n(m.memory.at(from), bytes, m.memory.at(to)); });
    return 0;
  });
}

int cuStreamGetCtx(const Stream* stream, Context** context) {
  return answer_with(__func__, context, &machine().contexts.at(stream->device));
}

int cuStreamIsCapturing(void* stream, int* status) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    *status = m.stream_at(stream).is_capturing ? 1 : 0;
    return 0;
  });
}

int cuStreamSynchronize(void* stream) {
  return answer(__func__, Needs::context, [&](Machine& m) { return m.wait_for(m.stream_at(stream).end()); });
}

int cuStreamWaitEvent(void* stream, const Event* event, unsigned /*flags*/) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    m.stream_at(stream).pending.push_back({.run = nullptr, .after = *event});
    return 0;
  });
}

int cuEventCreate(Event** event, unsigned /*flags*/) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    *event = new Event;
    ++m.live_objects;
    return 0;
  });
}

int cuEventRecord(Event* event, void* stream) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    // Even in an idle stream, the event is not reached at once.
    Stream& recorded = m.stream_at(stream);
    recorded.pending.emplace_back();
    *event = recorded.end();
    return 0;
  });
}

int cuEventQuery(const Event* event) {
  return answer(__func__, Needs::context, [&](Machine&) { return event->is_reached() ? 0 : not_ready; });
}

int cuEventDestroy_v2(const Event* event) {
  return answer(__func__, Needs::context, [&](Machine& m) {
    delete event;
    --m.live_objects;
    return 0;
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
