// Every operator must give the CPU's values on a GPU, and refuse a tensor that is on the wrong device.
#include "tests/contract/every.h"

namespace raglan::test {
namespace {

constexpr Tolerance within_rounding{.ulps = 256, .absolute = 1e-5};

class GpuCalls : public testing::Test {
 protected:
  void SetUp() override {
    if (!tests_gpu()) GTEST_SKIP() << "RAGLAN_TEST_DEVICE names no GPU";
  }
};

TEST_F(GpuCalls, AgreeWithTheCpuWithinRounding) {
  for_every_variant([](const Variant& variant) {
    const Case call = case_of(variant, {.lengths = {3, 0, 70, 1}, .width = 9});
    const Arrays on_gpu = *results_of(call);
    const Arrays on_cpu = *results_of(call, Context::shared());
    ASSERT_EQ(on_gpu.size(), on_cpu.size());
    for (std::size_t i = 0; i < on_cpu.size(); ++i) {
      EXPECT_TRUE(matches(on_gpu[i], on_cpu[i], within_rounding));
    }
  });
}

// Oclgrind runs this test, so that an operator's own kernels are checked without being listed anywhere. One
// width fills whole vectors, and the other does not.
TEST_F(GpuCalls, OwnKernelsAgreeWithTheCpuOnSmallSamples) {
  for_every_variant(&Variant::has_own_kernels, [](const Variant& variant) {
    for (const std::int64_t width : {7, 8}) {
      const Sizes sizes{.lengths = {1, 0, 9}, .width = width};
      registry::Call on_cpu = sample_of(variant, sizes);
      registry::invoke(variant.callable(), on_cpu, registry::Form::allocate).throw_if_error();
      expect_outputs(case_of(variant, sizes), arguments_in(on_cpu), within_rounding);
    }
  });
}

registry::Call with_one_misplaced(const Variant& variant, const decl::Input& misplaced) {
  registry::Call call = sample_of(variant);
  const auto move = [](Tensor& tensor) { tensor = *tensor.to_device(tested_context()); };
  for (const decl::Input& input : variant.op->inputs) {
    if ((input.place == decl::Place::device) == (&input == &misplaced) ||
        input.place == decl::Place::anywhere) {
      continue;
    }
    registry::Value& value = call.inputs.at(input.name);
    if (auto* tensor = std::get_if<Tensor>(&value)) move(*tensor);
    if (auto* list = std::get_if<TensorList>(&value)) std::ranges::for_each(*list, move);
  }
  return call;
}

TEST_F(GpuCalls, RefuseATensorInTheWrongPlace) {
  for_every_operator([](const Variant& variant) {
    for (const decl::Input& input : variant.op->inputs) {
      if (input.place == decl::Place::anywhere || input.kind == decl::Kind::rank_table) continue;
      registry::Call call = with_one_misplaced(variant, input);
      EXPECT_TRUE(
          refused(registry::invoke(variant.callable(), call, registry::Form::allocate, tested_context()),
                  StatusCode::invalid_argument, input.name + " is on"));
    }
  });
}

}  // namespace
}  // namespace raglan::test
