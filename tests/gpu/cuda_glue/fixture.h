// The tests in this folder check what the library asks of CUDA's driver, on the mock of that driver.
#pragma once

#include <gmock/gmock.h>
#include <raglan/raglan.h>

#include <bit>
#include <set>

#include "tests/gpu/mock_cuda/mock_cuda.h"

namespace raglan::test {

using mock_cuda::Call;
using mock_cuda::take_calls;

inline constexpr Device first_gpu{DeviceKind::cuda, 0};
inline constexpr Device second_gpu{DeviceKind::cuda, 1};

inline std::set<std::string> functions_in(const std::vector<Call>& calls) {
  std::set<std::string> functions;
  for (const Call& call : calls) functions.insert(call.function);
  return functions;
}

inline std::vector<Call> only(const std::string& function, std::vector<Call> calls) {
  std::erase_if(calls, [&](const Call& call) { return call.function != function; });
  return calls;
}

std::string message(const auto& result) { return std::string(result.status().message()); }

inline Tensor batch_on(const Context& on, IntList lengths, std::int64_t width, DType dtype = DType::float32) {
  const Lod lod = *Lod::from_lengths({lengths});
  return *Tensor::empty({dtype, Shape({lod.rows(), width}), lod}, on);
}

inline std::vector<float> values_in(const Tensor& tensor, const Context& on) {
  const Tensor copy = *tensor.to_host(on);
  const std::span<const float> values = *copy.values<float>();
  return {values.begin(), values.end()};
}

/// Each test must leave nothing behind, and break none of the driver's rules.
class CudaGlue : public testing::Test {
 protected:
  void SetUp() override { take_calls(); }

  void TearDown() override {
    context.reset();
    mock_cuda::set_skips_kernels(false);
    mock_cuda::set_ptx_editor(nullptr);
    EXPECT_EQ(mock_cuda::live_objects(), 0);
    EXPECT_EQ(mock_cuda::context_depth(), 0);
    EXPECT_THAT(mock_cuda::take_violations(), testing::IsEmpty());
  }

  void* stream = mock_cuda::make_stream(0);
  std::optional<Context> context = *Context::make({.device = first_gpu, .stream = stream});
  const Context& on = *context;
};

}  // namespace raglan::test
