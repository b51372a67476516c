// Several threads call into one context at once. The calls cover each way in which work is shared among the
// pool's threads, and each thing that calls share: the pool, a LoD, a rank table, and a prepared layer's
// cached memory. tests/contract/sharing_test.cpp does the same for every operator.
#include <gtest/gtest.h>
#include <raglan/layers.h>
#include <raglan/raglan.h>

#include <algorithm>
#include <functional>
#include <latch>
#include <thread>

namespace raglan {
namespace {

Tensor varied(std::int64_t rows, std::int64_t width) {
  std::vector<float> values(rows * width);
  for (std::size_t i = 0; i < values.size(); ++i) values[i] = static_cast<float>(i % 101) / 100 - 0.5F;
  return *Tensor::from_values<float>(values, {rows, width});
}

std::vector<std::function<Tensor()>> calls_in(const Context& context) {
  constexpr std::int64_t rows = 3000;
  constexpr std::int64_t width = 64;
  const Lod lod = *Lod::from_lengths({{2500, 0, 7, 93, 400}});
  const Tensor x = *varied(rows, width).with_lod(lod);
  const Tensor row = varied(1, width);
  const Tensor ids = *fill_constant({rows, 1}, DType::int64, 5)->with_lod(lod);
  const RankTable table = *lod_rank_table(x);
  const Linear linear = *Linear::make(varied(width, 200), WeightOrder::in_out, {}, context);
  const Tensor bias = *fill_constant({4 * width}, DType::float32, 0.1);
  const LSTM lstm =
      *LSTM::from_list({varied(4 * width, width), varied(4 * width, width), bias, bias}, {}, context);
  const Tensor sentences =
      *varied(400, width).with_lod(*Lod::from_lengths({std::vector<std::int64_t>(20, 20)}));
  const Tensor short_runs =
      *varied(100'000, 3).with_lod(*Lod::from_lengths({std::vector<std::int64_t>(10'000, 10)}));
  return {[=] { return *sequence_truncate(short_runs, 7, {}, context); },
          [=] { return *elementwise_add(x, row, {}, context); },
          [=] { return *sequence_pool(x, PoolType::average, {}, context); },
          [=] { return *sequence_softmax(x, context); },
          [=] { return *embedding_bag(ids, x, {}, context); },
          [=] { return (*lod_tensor_to_array(x, table, context))[1]; },
          [=] { return *linear(x, context); },
          [=] { return lstm(sentences, {}, context)->out; }};
}

TEST(SharedContext, FourThreadsMakeEachCallAtOnce) {
  constexpr int threads = 4;
  const auto alone = calls_in(*Context::make({.threads = 1}));
  const auto shared = calls_in(*Context::make({.threads = 3}));
  for (std::size_t index = 0; index < shared.size(); ++index) {
    const Tensor expected = alone[index]();
    std::latch ready(threads);
    std::array<std::jthread, threads> callers;
    for (std::jthread& caller : callers) {
      caller = std::jthread([&] {
        ready.arrive_and_wait();
        const Tensor result = shared[index]();
        EXPECT_TRUE(std::ranges::equal(*result.values<float>(), *expected.values<float>())) << index;
      });
    }
  }
}

}  // namespace
}  // namespace raglan
