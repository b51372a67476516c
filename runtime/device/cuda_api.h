// The part of the CUDA driver API that Raglan uses, declared here so that building needs no toolkit. A test
// compares it with cuda.h.
#pragma once

#include <cstddef>
#include <cstdint>

#include "runtime/device/library.h"

namespace raglan::gpu::cuda {

using Result = int;
using Handle = void*;
using Address = unsigned long long;

inline constexpr Result success = 0, out_of_memory = 2, not_ready = 600;
inline constexpr int capability_major = 75;
inline constexpr int pointer_device_ordinal = 9;
inline constexpr int jit_max_registers = 0, jit_error_log = 5, jit_error_log_bytes = 6;
inline constexpr int not_capturing = 0;
inline constexpr unsigned event_without_timing = 2;
inline constexpr std::uintptr_t legacy_stream = 1, per_thread_stream = 2;

/// The compute capability that the PTX targets.
inline constexpr int min_capability_major = 7;
/// The most registers that a thread may use. That leaves room for two blocks of 256 threads. Only GEMMs and
/// attention spill at this limit.
inline constexpr unsigned register_cap = 128;

struct Api {
  Symbol<Result(unsigned flags)> init{"cuInit"};
  Symbol<Result(Result error, const char** name)> error_name{"cuGetErrorName"};
  Symbol<Result(Result error, const char** text)> error_text{"cuGetErrorString"};
  Symbol<Result(int* count)> device_count{"cuDeviceGetCount"};
  Symbol<Result(int* device, int index)> device_at{"cuDeviceGet"};
  Symbol<Result(char* name, int size, int device)> device_name{"cuDeviceGetName"};
  Symbol<Result(std::size_t* bytes, int device)> device_memory{"cuDeviceTotalMem_v2"};
  Symbol<Result(int* value, int attribute, int device)> device_attribute{"cuDeviceGetAttribute"};
  Symbol<Result(Handle* context, int device)> retain_primary{"cuDevicePrimaryCtxRetain"};
  Symbol<Result(Handle context)> push_context{"cuCtxPushCurrent_v2"};
  Symbol<Result(Handle* context)> pop_context{"cuCtxPopCurrent_v2"};
  Symbol<Result()> wait_for_context{"cuCtxSynchronize"};
  Symbol<Result(Address* memory, std::size_t bytes)> allocate{"cuMemAlloc_v2"};
  Symbol<Result(Address memory)> free{"cuMemFree_v2"};
  Symbol<Result(void** memory, std::size_t bytes, unsigned flags)> allocate_pinned{"cuMemHostAlloc"};
  Symbol<Result(void* memory)> free_pinned{"cuMemFreeHost"};
  Symbol<Result(void* value, int attribute, Address address)> pointer_attribute{"cuPointerGetAttribute"};
  Symbol<Result(Address to, const void* from, std::size_t bytes, Handle stream)> upload{
      "cuMemcpyHtoDAsync_v2"};
  Symbol<Result(void* to, Address from, std::size_t bytes, Handle stream)> download{"cuMemcpyDtoHAsync_v2"};
  Symbol<Result(Address to, Address from, std::size_t bytes, Handle stream)> copy{"cuMemcpyDtoDAsync_v2"};
  Symbol<Result(Handle stream, Handle* context)> stream_context{"cuStreamGetCtx"};
  Symbol<Result(Handle stream, int* status)> capture_status{"cuStreamIsCapturing"};
  Symbol<Result(Handle stream)> wait_for_stream{"cuStreamSynchronize"};
  Symbol<Result(Handle stream, Handle event, unsigned flags)> wait_in_stream{"cuStreamWaitEvent"};
  Symbol<Result(Handle* event, unsigned flags)> make_event{"cuEventCreate"};
  Symbol<Result(Handle event, Handle stream)> record_event{"cuEventRecord"};
  Symbol<Result(Handle event)> query_event{"cuEventQuery"};
  Symbol<Result(Handle event)> destroy_event{"cuEventDestroy_v2"};
  Symbol<Result(Handle* module, const void* image, unsigned count, int* options, void** values)> load_module{
      "cuModuleLoadDataEx"};
  Symbol<Result(Handle* function, Handle module, const char* name)> find_function{"cuModuleGetFunction"};
  Symbol<Result(Handle function, unsigned grid_x, unsigned grid_y, unsigned grid_z, unsigned block_x,
                unsigned block_y, unsigned block_z, unsigned shared_bytes, Handle stream, void** arguments,
                void** extra)>
      launch{"cuLaunchKernel"};

  void for_each(const auto& visit) {
    [&](auto&... symbols) {
      (visit(symbols), ...);
    }(init, error_name, error_text, device_count, device_at, device_name, device_memory, device_attribute,
      retain_primary, push_context, pop_context, wait_for_context, allocate, free, allocate_pinned,
      free_pinned, pointer_attribute, upload, download, copy, stream_context, capture_status, wait_for_stream,
      wait_in_stream, make_event, record_event, query_event, destroy_event, load_module, find_function,
      launch);
  }
};

}  // namespace raglan::gpu::cuda
