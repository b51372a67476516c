// The entry points for devices, contexts, memory and streams. Those for kernels are in kernels.cpp.
#include "tests/gpu/mock_cuda/machine.h"

using namespace mock_cuda;

namespace {

/// A device's handle is not its index.
constexpr int first_device_handle = 100;

/// Answers a call that only returns a value.
template <class T>
int handle_query(const char* function, T* result, std::type_identity_t<T> value, int error = 0) {
  return handle_call(function, Needs::nothing, [&](Machine&) {
    *result = value;
    return error;
  });
}

void require_pinned(const Machine& m, const std::byte* memory, std::size_t bytes) {
  if (!m.memory.is_pinned(memory, bytes)) {
    throw ptx::Fault("the pinned memory is too small, or was freed before the copy ran");
  }
}

}  // namespace

// NOLINTBEGIN(readability-identifier-naming)
extern "C" {

int cuInit(unsigned flags) {
  machine().started = true;
  return handle_call(__func__, Needs::nothing, [&](Machine&) { return flags == 0 ? 0 : invalid_value; });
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

int cuDeviceGetCount(int* count) { return handle_query(__func__, count, 2); }

int cuDeviceGet(int* device, int index) {
  return handle_query(__func__, device, first_device_handle + index,
                      index == 0 || index == 1 ? 0 : invalid_device);
}

int cuDeviceGetName(char* name, int size, int device) {
  return handle_call(__func__, Needs::nothing, [&](Machine&) {
    std::strncpy(name, device == first_device_handle ? "First mock" : "Second mock", size);
    return 0;
  });
}

int cuDeviceTotalMem_v2(std::size_t* bytes, int /*device*/) {
  return handle_query(__func__, bytes, device_bytes);
}

int cuDeviceGetAttribute(int* value, int attribute, int /*device*/) {
  constexpr int compute_capability_major = 75;
  return handle_query(__func__, value, 9, attribute == compute_capability_major ? 0 : invalid_value);
}

int cuDevicePrimaryCtxRetain(Context** context, int device) {
  return handle_query(__func__, context, &machine().contexts.at(device - first_device_handle));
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
  return handle_call(__func__, Needs::context, [](Machine& m) {
    int result = 0;
    for (const Stream& stream : m.streams) {
      if (stream.device == m.call.device) result = m.wait_for(stream.end());
    }
    return result;
  });
}

int cuMemAlloc_v2(std::uint64_t* memory, std::size_t bytes) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    m.call.bytes = bytes;
    if (bytes == 0) return invalid_value;
    if (m.memory.used(m.call.device) + bytes > device_bytes) return out_of_memory;
    *memory = m.memory.allocate(m.call.device, bytes);
    ++m.live_objects;
    return 0;
  });
}

int cuMemFree_v2(std::uint64_t memory) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    --m.live_objects;
    return m.require(m.memory.free(memory), "it is not an allocation") ? 0 : invalid_value;
  });
}

int cuMemHostAlloc(void** memory, std::size_t bytes, unsigned /*flags*/) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    *memory = m.memory.pin(bytes);
    ++m.live_objects;
    return 0;
  });
}

int cuMemFreeHost(std::byte* memory) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    --m.live_objects;
    return m.require(m.memory.unpin(memory), "it is not pinned") ? 0 : invalid_value;
  });
}

int cuPointerGetAttribute(int* value, int attribute, std::uint64_t address) {
  constexpr int device_ordinal = 9;
  return handle_call(__func__, Needs::nothing, [&](Machine& m) {
    const Allocation* allocation = m.memory.find(address, 1);
    if (attribute != device_ordinal || allocation == nullptr) return invalid_value;
    *value = allocation->device;
    return 0;
  });
}

// Pageable memory is staged before the call returns. Pinned memory is not read until the copy runs.
int cuMemcpyHtoDAsync_v2(std::uint64_t to, const std::byte* from, std::size_t bytes, void* stream) {
  return handle_call(__func__, Needs::context, [=](Machine& m) {
    if (!m.require_on_device(to, bytes)) return invalid_value;
    if (m.memory.is_pinned(from)) {
      m.enqueue(stream, [=, &m] {
        require_pinned(m, from, bytes);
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
  return handle_call(__func__, Needs::context, [=](Machine& m) {
    if (!m.require_on_device(from, bytes)) return invalid_value;
    m.enqueue(stream, [=, &m, was_pinned = m.memory.is_pinned(to)] {
      if (was_pinned) require_pinned(m, to, bytes);
      std::copy_n(m.memory.at(from), bytes, to);
    });
    return 0;
  });
}

int cuMemcpyDtoDAsync_v2(std::uint64_t to, std::uint64_t from, std::size_t bytes, void* stream) {
  return handle_call(__func__, Needs::context, [=](Machine& m) {
    if (!m.require_on_device(to, bytes) || !m.require_on_device(from, bytes)) return invalid_value;
    m.require(to + bytes <= from || from + bytes <= to, "the source and the destination overlap");
    m.enqueue(stream, [=, &m] { std::copy_n(m.memory.at(from), bytes, m.memory.at(to)); });
    return 0;
  });
}

int cuStreamGetCtx(const Stream* stream, Context** context) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    if (!m.require(stream == nullptr || !stream->is_destroyed, "the stream has been destroyed")) {
      return invalid_value;
    }
    *context = &m.contexts.at(stream != nullptr ? stream->device : m.call.device);
    return 0;
  });
}

int cuStreamIsCapturing(void* stream, int* status) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    *status = m.stream_at(stream).is_capturing ? 1 : 0;
    return 0;
  });
}

int cuStreamSynchronize(void* stream) {
  return handle_call(__func__, Needs::context,
                     [&](Machine& m) { return m.wait_for(m.stream_at(stream).end()); });
}

int cuStreamWaitEvent(void* stream, const Event* event, unsigned flags) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    m.require(flags == 0, "the flags must be 0");
    m.stream_at(stream).pending.push_back({.run = nullptr, .after = *event});
    return 0;
  });
}

int cuEventCreate(Event** event, unsigned flags) {
  constexpr unsigned disable_timing = 2;
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    m.require((flags & ~disable_timing) == 0, "the flags are not supported");
    *event = new Event{.device = m.call.device};
    ++m.live_objects;
    return 0;
  });
}

int cuEventRecord(Event* event, void* stream) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    // Even in an idle stream, the event is not reached at once.
    Stream& recorded = m.stream_at(stream);
    m.require(event->device == recorded.device, "the event is another context's");
    recorded.pending.emplace_back();
    *event = recorded.end();
    return 0;
  });
}

int cuEventQuery(const Event* event) {
  return handle_call(__func__, Needs::context, [&](Machine&) { return event->is_reached() ? 0 : not_ready; });
}

int cuEventDestroy_v2(const Event* event) {
  return handle_call(__func__, Needs::context, [&](Machine& m) {
    delete event;
    --m.live_objects;
    return 0;
  });
}

}  // extern "C"
// NOLINTEND(readability-identifier-naming)
