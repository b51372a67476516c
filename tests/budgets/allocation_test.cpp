// Checks how much calls allocate, and from which allocator.
#include <gtest/gtest.h>
#include <raglan/raglan.h>

#include <functional>

#include "tests/samples/allocation_tracker.h"
#include "tests/samples/sample.h"

namespace raglan::test {
namespace {

class AllocationTest : public testing::Test {
 protected:
  using Call = std::function<Status()>;

  static void expect_no_allocation(const Call& call) {
    allocation_policy = {};
    const Status status = call();
    EXPECT_EQ(allocation_policy.requests, 0);
    EXPECT_TRUE(status.ok()) << status;
  }

  const std::shared_ptr<CountingAllocator> allocator = std::make_shared<CountingAllocator>();
  const std::shared_ptr<CountingAllocator> workspace = std::make_shared<CountingAllocator>();
  const Context context = *Context::make({.threads = 1, .allocator = allocator, .workspace = workspace});
  const Tensor ragged =
      *fill_constant({60'000, 3}, DType::float32, 1)->with_lod(*Lod::from_lengths({{5, 0, 59'995}}));
};

TEST_F(AllocationTest, ASmallCallWithItsOutputSuppliedHasNone) {
  const Tensor x = *fill_constant({4, 8}, DType::float32, 1)->with_lod(*Lod::from_lengths({{1, 1, 1, 1}}));
  const Tensor row = *fill_constant({8}, DType::float32, 1);
  const Tensor transposed = *transpose(*reshape(x, {8, 4}), {1, 0});
  const Tensor ids = *Tensor::from_values({3, 2, 1, 0}, {4});
  Tensor out = *Tensor::empty(x.spec());
  expect_no_allocation([&] { return elementwise_add_into(out, x, row, {}, context); });
  expect_no_allocation([&] { return elementwise_mul_into(out, x, transposed, {}, context); });
  expect_no_allocation([&] { return clip_into(out, x, 0, 1, context); });
  expect_no_allocation([&] { return clip_by_norm_into(out, x, 1, context); });
  expect_no_allocation([&] { return tanh_into(out, out, context); });
  expect_no_allocation([&] { return fill_into(out, out, 2, context); });
  expect_no_allocation([&] { return lookup_table_into(out, ids, x, {}, context); });
  expect_no_allocation([&] { return sequence_pool_into(out, x, PoolType::sum, {}, context); });
  expect_no_allocation([&] { return slice(x, 1, {.start = 2}, context).status(); });
}

TEST_F(AllocationTest, ResultsAndScratchComeFromTheirOwnAllocators) {
  Tensor pooled = *sequence_pool(ragged, PoolType::sum, {}, context);
  EXPECT_EQ(allocator->held, 9 * sizeof(float));
  EXPECT_GT(workspace->total, 0);
  EXPECT_EQ(workspace->held, 0U);
  pooled = Tensor();
  EXPECT_EQ(allocator->held, 0U);
}

TEST_F(AllocationTest, ARepeatedCallOfALayerHasNone) {
  const Context plain = *Context::make({.threads = 2, .allocator = allocator});
  const Tensor w = *fill_constant({256, 64}, DType::float32, 0.01);
  const Tensor x = *w.with_lod(*Lod::from_lengths({{100, 0, 56, 100}}));
  for (const Precision precision : {Precision::float32, Precision::bfloat16, Precision::int8}) {
    const LSTM lstm =
        *LSTM::from_list({w, w, w, w}, {.num_layers = 2, .bias = false, .precision = precision}, plain);
    const Linear linear =
        *Linear::make(*slice(w, 0, {.end = 64}), WeightOrder::out_in, {.precision = precision}, plain);
    LstmOutputs outputs = *lstm(x, {}, plain);
    Tensor out = *linear(x, plain);
    expect_no_allocation([&] {
      return lstm.into(outputs.out, outputs.h_n, outputs.c_n, x, {outputs.h_n, outputs.c_n}, plain);
    });
    expect_no_allocation([&] { return linear.into(out, x, plain); });
  }
}

TEST_F(AllocationTest, ALayerKeepsOnlyItsPackedWeights) {
  const Tensor w = *fill_constant({1024, 256}, DType::float32, 0.01);
  for (const auto& [precision, bytes_each] : {std::pair(Precision::bfloat16, 2.0), {Precision::int8, 1.0}}) {
    const Linear linear = *Linear::make(w, WeightOrder::in_out, {.precision = precision}, context);
    const GRU gru = *GRU::from_list({*slice(w, 0, {.end = 768}), *slice(w, 0, {.end = 768})},
                                    {.bias = false, .precision = precision}, context);
    EXPECT_NEAR(static_cast<double>(allocator->held) / ((1024 + 2 * 768) * 256), bytes_each, 0.03);
  }
}

TEST_F(AllocationTest, ALayersScratchFollowsTheRowsAndNotThePadding) {
  const Tensor w = *fill_constant({64, 16}, DType::float32, 0.01);
  const Context plain = *Context::make({.threads = 1, .allocator = allocator});
  const LSTM lstm = *LSTM::from_list({w, w, w, w}, {.num_layers = 2, .bias = false}, plain);
  std::vector<std::int64_t> lengths(1000, 1);
  lengths[500] = 9001;
  const Tensor x = *fill_constant({10'000, 16}, DType::float32, 1)->with_lod(*Lod::from_lengths({lengths}));
  const std::size_t packed = allocator->held;
  ASSERT_TRUE(lstm(x, {}, plain).ok());
  EXPECT_LT(allocator->held - packed, 2 * x.elements() * sizeof(float));
}

TEST_F(AllocationTest, MemoryFollowsTheRows) {
  const auto peak_of = [&](const Variant& variant, const Sizes& sizes) {
    registry::Call call = sample_of(variant, sizes);
    return peak_bytes_of([&] {
      registry::invoke(variant.callable(), call, registry::Form::allocate, context).throw_if_error();
    });
  };
  constexpr std::int64_t slack = 1 << 16;
  for (const Variant& variant : all_operators()) {
    SCOPED_TRACE(variant.title);
    const std::int64_t base = peak_of(variant, {.lengths = std::vector<std::int64_t>(50, 20)});
    EXPECT_LE(peak_of(variant, {.lengths = std::vector<std::int64_t>(500, 20)}), 11 * base + slack);
    EXPECT_LE(peak_of(variant, {.lengths = std::vector<std::int64_t>(50, 200)}), 11 * base + slack);
    if (variant.traits().pads_to_longest) continue;
    // With padding, this batch would be 250 times the first. The extra slack is for lists, which have a
    // tensor for each step.
    std::vector<std::int64_t> skewed(500, 1);
    skewed[100] = 500;
    EXPECT_LE(peak_of(variant, {.lengths = skewed}), 11 * base + 3 * slack);
  }
}

TEST(CpuOnlyProgram, SaysWhatToLinkForAGpu) {
  float value = 0;
  for (const Status& status :
       {Context::make({.device = {DeviceKind::cuda}}).status(), devices(DeviceKind::opencl).status(),
        Tensor::view(&value, {1}, {.device = {DeviceKind::cuda}}).status()}) {
    EXPECT_EQ(status.code(), StatusCode::unsupported);
    EXPECT_TRUE(status.message().ends_with("link Raglan::gpu")) << status.message();
  }
}

}  // namespace
}  // namespace raglan::test
