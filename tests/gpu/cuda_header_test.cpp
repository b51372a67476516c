// Compares the library's own declarations of the driver API with those in the toolkit's cuda.h.
#include <cuda.h>
#include <gtest/gtest.h>

#include "runtime/device/cuda_api.h"

namespace raglan::gpu::cuda {
namespace {

template <class Mine, class Theirs>
constexpr bool has_same_abi = [] {
  if constexpr (std::is_pointer_v<Mine> && std::is_pointer_v<Theirs>) {
    // The library declares each opaque handle as a pointer to void.
    if constexpr (std::is_void_v<std::remove_pointer_t<Mine>>) {
      return true;
    } else {
      return sizeof(std::remove_pointer_t<Mine>) == sizeof(std::remove_pointer_t<Theirs>);
    }
  } else {
    return std::is_pointer_v<Mine> == std::is_pointer_v<Theirs> && sizeof(Mine) == sizeof(Theirs);
  }
}();

template <class... Mine, class... Theirs>
void expect_alike(const Symbol<Result(Mine...)>& mine, CUresult (* /*type*/)(Theirs...), const char* name) {
  static_assert((has_same_abi<Mine, Theirs> && ...));
  EXPECT_STREQ(mine.name, name);
}

// cuda.h has macros that add a version suffix, such as _v2, to a function's name.
#define SPELLED(name) #name
#define THEIRS(name) decltype(&(name)){}, SPELLED(name)

TEST(CudaHeader, HasTheSameFunctions) {
  Api api;
  expect_alike(api.init, THEIRS(cuInit));
  expect_alike(api.error_name, THEIRS(cuGetErrorName));
  expect_alike(api.error_text, THEIRS(cuGetErrorString));
  expect_alike(api.device_count, THEIRS(cuDeviceGetCount));
  expect_alike(api.device_at, THEIRS(cuDeviceGet));
  expect_alike(api.device_name, THEIRS(cuDeviceGetName));
  expect_alike(api.device_memory, THEIRS(cuDeviceTotalMem));
  expect_alike(api.device_attribute, THEIRS(cuDeviceGetAttribute));
  expect_alike(api.retain_primary, THEIRS(cuDevicePrimaryCtxRetain));
  expect_alike(api.push_context, THEIRS(cuCtxPushCurrent));
  expect_alike(api.pop_context, THEIRS(cuCtxPopCurrent));
  expect_alike(api.wait_for_context, THEIRS(cuCtxSynchronize));
  expect_alike(api.allocate, THEIRS(cuMemAlloc));
  expect_alike(api.free, THEIRS(cuMemFree));
  expect_alike(api.allocate_pinned, THEIRS(cuMemHostAlloc));
  expect_alike(api.free_pinned, THEIRS(cuMemFreeHost));
  expect_alike(api.pointer_attribute, THEIRS(cuPointerGetAttribute));
  expect_alike(api.upload, THEIRS(cuMemcpyHtoDAsync));
  expect_alike(api.download, THEIRS(cuMemcpyDtoHAsync));
  expect_alike(api.copy, THEIRS(cuMemcpyDtoDAsync));
  expect_alike(api.stream_context, THEIRS(cuStreamGetCtx));
  expect_alike(api.capture_status, THEIRS(cuStreamIsCapturing));
  expect_alike(api.wait_for_stream, THEIRS(cuStreamSynchronize));
  expect_alike(api.wait_in_stream, THEIRS(cuStreamWaitEvent));
  expect_alike(api.make_event, THEIRS(cuEventCreate));
  expect_alike(api.record_event, THEIRS(cuEventRecord));
  expect_alike(api.query_event, THEIRS(cuEventQuery));
  expect_alike(api.destroy_event, THEIRS(cuEventDestroy));
  expect_alike(api.load_module, THEIRS(cuModuleLoadDataEx));
  expect_alike(api.find_function, THEIRS(cuModuleGetFunction));
  expect_alike(api.launch, THEIRS(cuLaunchKernel));
  int count = 0;
  api.for_each([&](const auto& /*symbol*/) { ++count; });
  EXPECT_EQ(count, 31) << "add the new one above";
  EXPECT_EQ(count * sizeof api.init, sizeof api) << "one is not loaded";
}

TEST(CudaHeader, HasTheSameNumbers) {
  static_assert(success == CUDA_SUCCESS && out_of_memory == CUDA_ERROR_OUT_OF_MEMORY &&
                not_ready == CUDA_ERROR_NOT_READY);
  static_assert(capability_major == CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR);
  static_assert(pointer_device_ordinal == CU_POINTER_ATTRIBUTE_DEVICE_ORDINAL);
  static_assert(jit_max_registers == CU_JIT_MAX_REGISTERS && jit_error_log == CU_JIT_ERROR_LOG_BUFFER &&
                jit_error_log_bytes == CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES);
  static_assert(not_capturing == CU_STREAM_CAPTURE_STATUS_NONE);
  static_assert(event_without_timing == CU_EVENT_DISABLE_TIMING);
  EXPECT_EQ(legacy_stream, reinterpret_cast<std::uintptr_t>(CU_STREAM_LEGACY));
  EXPECT_EQ(per_thread_stream, reinterpret_cast<std::uintptr_t>(CU_STREAM_PER_THREAD));
}

}  // namespace
}  // namespace raglan::gpu::cuda
