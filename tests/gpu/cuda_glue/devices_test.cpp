// Listing and choosing devices, failures of the driver, and the C interface.
#include <raglan/c_api.h>

#include "tests/gpu/cuda_glue/fixture.h"

namespace raglan::test {
namespace {

using testing::AllOf;
using testing::Contains;
using testing::Field;
using testing::HasSubstr;

constexpr int illegal_address = 700;

TEST_F(CudaGlue, ListsTheDevicesAndRefusesOthers) {
  const std::vector<DeviceInfo> all = *devices(DeviceKind::cuda);
  ASSERT_EQ(all.size(), 2);
  EXPECT_EQ(all[1].device, second_gpu);
  EXPECT_EQ(all[1].name, "Second mock");
  EXPECT_EQ(all[1].memory_bytes, mock_cuda::device_bytes);
  EXPECT_THAT(message(Context::make({.device = {DeviceKind::cuda, 2}})),
              HasSubstr("cuda:2 is not available: this machine has 2"));
  EXPECT_THAT(message(Context::make({.device = second_gpu, .stream = stream})),
              HasSubstr("not in the primary context of cuda:1"));
  EXPECT_THAT(
      message(Context::make({.device = first_gpu, .stream = std::bit_cast<void*>(std::uintptr_t{2})})),
      HasSubstr("per-thread"));
}

TEST_F(CudaGlue, AFailureOfTheDriverIsAStatusAndTheNextCallWorks) {
  DType dtype = DType::float32;
  for (const char* function : {"cuModuleLoadDataEx", "cuModuleGetFunction", "cuLaunchKernel",
                               "cuMemHostAlloc", "cuMemcpyHtoDAsync_v2", "cuEventCreate", "cuEventRecord"}) {
    const Context fresh = *Context::make({.device = second_gpu});
    const Tensor x = batch_on(fresh, {1, 2}, 3, std::exchange(dtype, DType::float64));
    mock_cuda::fail_next(function, illegal_address);
    const Status status = sequence_pool(x, PoolType::min, {}, fresh).status();
    EXPECT_EQ(status.code(), StatusCode::device_error);
    EXPECT_EQ(status.message(),
              "sequence_pool: " + std::string(function) + " failed: it was told to (CUDA_ERROR_MOCK)");
    EXPECT_EQ(message(sequence_pool(x, PoolType::min, {}, fresh)), "ok");
  }
  mock_cuda::fail_next("cuMemAlloc_v2", illegal_address);
  EXPECT_THAT(message(full({1 << 20}, 1, {}, on)), HasSubstr("cuMemAlloc_v2 failed"));
  mock_cuda::fail_next("cuStreamSynchronize", illegal_address);
  EXPECT_EQ(on.synchronize().code(), StatusCode::device_error);
}

TEST_F(CudaGlue, TheCInterfaceTakesAStreamAndCudaTensors) {
  std::int32_t count = 0;
  ASSERT_EQ(raglan_device_count(&count, kDLCUDA), RAGLAN_OK);
  EXPECT_EQ(count, 2);
  raglan_context_options options = RAGLAN_CONTEXT_OPTIONS;
  options.device = {kDLCUDA, 0};
  options.stream = stream;
  raglan_context* c_context = nullptr;
  ASSERT_EQ(raglan_context_make(&c_context, &options), RAGLAN_OK);

  std::int64_t size = 8;
  const DLTensor dl{mock_cuda::make_buffer(0, 64), {kDLCUDA, 0}, 1, {kDLFloat, 32, 1}, &size, nullptr, 32};
  raglan_tensor* x = nullptr;
  raglan_tensor* out = nullptr;
  raglan_tensor* on_host = nullptr;
  ASSERT_EQ(raglan_tensor_view(&x, &dl, nullptr, true), RAGLAN_OK);
  EXPECT_EQ(raglan_relu(&out, x, nullptr), RAGLAN_INVALID_ARGUMENT);
  ASSERT_EQ(raglan_relu(&out, x, c_context), RAGLAN_OK);
  EXPECT_THAT(take_calls(),
              Contains(AllOf(Field(&Call::kernel, HasSubstr("relu")), Field(&Call::stream, stream))));
  EXPECT_EQ(raglan_tensor_dl(out).device.device_type, kDLCUDA);
  ASSERT_EQ(raglan_tensor_to_host(&on_host, out, c_context), RAGLAN_OK);
  EXPECT_EQ(raglan_tensor_dl(on_host).device.device_type, kDLCPU);
  EXPECT_EQ(raglan_tensor_copy_from(out, on_host, c_context), RAGLAN_OK);
  EXPECT_EQ(raglan_context_synchronize(c_context), RAGLAN_OK);
  for (raglan_tensor* tensor : {x, out, on_host}) raglan_tensor_free(tensor);
  raglan_context_free(c_context);
}

}  // namespace
}  // namespace raglan::test
