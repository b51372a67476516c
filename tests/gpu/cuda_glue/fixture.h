// The tests in this folder check what the library asks of CUDA's driver, as the stand-in records it.
#pragma once

#include <gmock/gmock.h>
#include <raglan/raglan.h>

#include <bit>
#include <set>

#include "tests/gpu/stand_in/stand_in.h"

namespace raglan::test {

using stand_in::Call;
using stand_in::take_calls;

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

/// Each test must leave nothing behind, and break none of the driver's rules.
class CudaGlue : public testing::Test {
 protected:
  void TearDown() override {
    context.reset();
    EXPECT_EQ(stand_in::live_objects(), 0);
    EXPECT_EQ(stand_in::context_depth(), 0);
    EXPECT_THAT(stand_in::take_violations(), testing::IsEmpty());
    take_calls();
  }

  void* stream = stand_in::make_stream(0);
  std::optional<Context> context = *Context::make({.device = first_gpu, .stream = stream});
  const Context& on = *context;
};

}  // namespace raglan::test
