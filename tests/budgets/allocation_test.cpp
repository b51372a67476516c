// A program of its own, because it replaces `operator new`.
#include <gtest/gtest.h>
#include <raglan/raglan.h>

#include <algorithm>
#include <cstdlib>
#include <functional>
#include <new>

namespace {

/// Counts this thread's allocations of every kind, and fails one of them on request.
struct Ledger {
  int requests = 0;
  int failing = -1;

  bool grants() { return requests++ != failing; }
};

thread_local Ledger ledger;

}  // namespace

[[gnu::noinline]] void* operator new(std::size_t bytes) {
  void* memory = ledger.grants() ? std::malloc(bytes) : nullptr;
  if (memory == nullptr) throw std::bad_alloc();
  return memory;
}
[[gnu::noinline]] void operator delete(void* memory) noexcept { std::free(memory); }
void operator delete(void* memory, std::size_t /*bytes*/) noexcept { operator delete(memory); }

namespace raglan::test {
namespace {

class CountingAllocator : public Allocator {
 public:
  void* allocate(std::size_t bytes, std::size_t alignment) noexcept override {
    if (!ledger.grants()) return nullptr;
    ++total;
    held += bytes;
    return std::aligned_alloc(alignment, (bytes + alignment - 1) / alignment * alignment);
  }
  void deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) noexcept override {
    held -= bytes;
    std::free(memory);
  }

  int total = 0;
  std::size_t held = 0;
};

class AllocationTest : public testing::Test {
 protected:
  using Call = std::function<Status()>;

  static void expect_no_allocation(const Call& call) {
    ledger = {};
    const Status status = call();
    EXPECT_EQ(ledger.requests, 0);
    EXPECT_TRUE(status.ok()) << status;
  }

  /// Fails each allocation of the call in turn.
  void expect_clean_refusals(const Tensor& out, const Call& call) {
    const std::span<float> values = *out.mutable_values<float>();
    std::ranges::fill(values, -7.0F);
    for (int failing = 0;; ++failing) {
      ledger = {.failing = failing};
      const Status status = call();
      ledger = {};
      EXPECT_EQ(workspace->held, 0U);
      if (status.ok()) {
        EXPECT_GT(failing, 0) << "the call allocates nothing";
        return;
      }
      ASSERT_EQ(status.code(), StatusCode::out_of_memory) << status;
      ASSERT_EQ(std::ranges::count(values, -7.0F), out.elements()) << "allocation " << failing;
    }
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
  const Tensor turned = *transpose(*reshape(x, {8, 4}), {1, 0});
  const Tensor ids = *Tensor::from_values({3, 2, 1, 0}, {4});
  Tensor out = *Tensor::empty(x.spec());
  expect_no_allocation([&] { return elementwise_add_into(out, x, row, {}, context); });
  expect_no_allocation([&] { return elementwise_mul_into(out, x, turned, {}, context); });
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

TEST_F(AllocationTest, RunningOutIsARefusalThatWritesNothing) {
  const RankTable table = *lod_rank_table(ragged);
  const TensorList steps = *lod_tensor_to_array(ragged, table);
  Tensor rows = *Tensor::empty(ragged.spec());
  Tensor pooled = *Tensor::empty(DType::float32, {3, 3});
  expect_clean_refusals(pooled,
                        [&] { return sequence_pool_into(pooled, ragged, PoolType::max, {}, context); });
  expect_clean_refusals(rows, [&] { return sequence_softmax_into(rows, ragged, context); });
  expect_clean_refusals(rows, [&] { return reorder_lod_tensor_by_rank_into(rows, ragged, table, context); });
  expect_clean_refusals(rows, [&] { return array_to_lod_tensor_into(rows, steps, table, context); });
}

TEST_F(AllocationTest, ARepeatedCallOfALayerHasNone) {
  const Context plain = *Context::make({.threads = 2, .allocator = allocator});
  const Tensor w = *fill_constant({256, 64}, DType::float32, 0.01);
  const LSTM lstm = *LSTM::from_list({w, w, w, w}, {.num_layers = 2, .bias = false}, plain);
  const Linear linear = *Linear::make(*slice(w, 0, {.end = 64}), WeightOrder::out_in, {}, plain);
  const Tensor x = *w.with_lod(*Lod::from_lengths({{100, 0, 56, 100}}));
  LstmOutputs outputs = *lstm(x, {}, plain);
  Tensor out = *linear(x, plain);
  expect_no_allocation(
      [&] { return lstm.into(outputs.out, outputs.h_n, outputs.c_n, x, {outputs.h_n, outputs.c_n}, plain); });
  expect_no_allocation([&] { return linear.into(out, x, plain); });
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

TEST_F(AllocationTest, ALayerThatRunsOutWritesNothing) {
  const Tensor w = *fill_constant({9, 3}, DType::float32, 0.01);
  const TensorList weights{w, w};
  const GRU layer = *GRU::from_list(weights, {.bias = false}, context);
  GruOutputs outputs = *layer(ragged, {}, context);
  expect_clean_refusals(outputs.h_n,
                        [&] { return layer.into(outputs.out, outputs.h_n, ragged, {}, context); });
  expect_clean_refusals(outputs.h_n, [&] {
    return gru_into(outputs.out, outputs.h_n, ragged, weights, {.bias = false}, context);
  });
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
