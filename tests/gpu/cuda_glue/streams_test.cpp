// How work is ordered between streams and between threads.
#include <thread>

#include "tests/gpu/cuda_glue/fixture.h"

namespace raglan::test {
namespace {

using testing::ElementsAre;
using testing::HasSubstr;

TEST_F(CudaGlue, ThreadsShareDevicesStreamsAndLods) {
  const Lod lod = *Lod::from_lengths({{5, 300}});
  const std::array contexts{on, *Context::make({.device = first_gpu}),
                            *Context::make({.device = second_gpu})};
  take_calls();
  std::vector<std::jthread> threads;
  threads.reserve(6);
  for (int i = 0; i < 6; ++i) {
    threads.emplace_back([&lod, &mine = contexts[i % 3]] {
      for (int turn = 0; turn < 50; ++turn) {
        EXPECT_EQ(message(sequence_pool(*Tensor::empty({DType::float32, Shape({305}), lod}, mine),
                                        PoolType::max, {}, mine)),
                  "ok");
      }
      EXPECT_EQ(mock_cuda::context_depth(), 0);
    });
  }
  threads.clear();
  EXPECT_EQ(only("cuMemcpyHtoDAsync_v2", take_calls()).size(), 2 * contexts.size())
      << "the offsets and the thread groups are uploaded once for each stream";
  EXPECT_THAT(message(relu(batch_on(on, {1}, 1), contexts[2])),
              HasSubstr("x is on device cuda:0, but the call runs on cuda:1"));
}

TEST_F(CudaGlue, AStreamThatIsBeingCapturedIsRefusedBeforeAnyWork) {
  const Tensor x = *full({2}, 1, {}, on);
  take_calls();
  mock_cuda::set_capturing(stream, true);
  for (const Status& status : {relu(x, on).status(), x.clone(on).status(), x.to_host(on).status(),
                               Tensor::from_values({1.F}, {1}, on).status(), on.synchronize()}) {
    EXPECT_EQ(status.code(), StatusCode::unsupported);
    EXPECT_THAT(std::string(status.message()), HasSubstr("CUDA graph"));
  }
  EXPECT_THAT(functions_in(take_calls()), ElementsAre("cuStreamIsCapturing"));
  mock_cuda::set_capturing(stream, false);
}

TEST_F(CudaGlue, AnotherStreamWaitsForATensorEvenOnceItsOwnIsGone) {
  const Context other = *Context::make({.device = first_gpu, .stream = mock_cuda::make_stream(0)});
  const Tensor early = *Tensor::from_values({5.F}, {1}, on);
  EXPECT_EQ((*early.clone(other)->to_host(other)->values<float>())[0], 5);

  const Tensor late = *Tensor::from_values({6.F}, {1}, on);
  const Tensor invalid = *lookup_table(*Tensor::from_values({7}, {1}, on), batch_on(on, {1}, 1), {}, on);
  context.reset();
  mock_cuda::destroy_stream(stream);
  const Tensor copy = *late.to_host(other);
  EXPECT_EQ((*copy.values<float>())[0], 6);
  EXPECT_EQ(invalid.to_host(other).status().code(), StatusCode::out_of_range);
}

// The mock orders the streams anew at each wait, so each round is another chance for one to overtake another.
TEST_F(CudaGlue, ReadsAndWritesInThreeStreamsKeepTheirOrder) {
  const std::array contexts{on, *Context::make({.device = first_gpu}),
                            *Context::make({.device = first_gpu, .stream = mock_cuda::make_stream(0)})};
  Tensor x = *full({2}, 0, {}, on);
  for (int round = 0; round < 30; ++round) {
    const auto in_stream = [&](int turn) -> const Context& { return contexts.at((round + turn) % 3); };
    fill_into(x, x, round, in_stream(0)).throw_if_error();
    const Tensor before = *elementwise_add(x, x, {}, in_stream(1));
    fill_into(x, x, -1, in_stream(2)).throw_if_error();
    EXPECT_THAT(values_in(before, in_stream(0)), ElementsAre(2 * round, 2 * round));
    EXPECT_THAT(values_in(x, in_stream(1)), ElementsAre(-1, -1));
  }
}

TEST_F(CudaGlue, MemoryIsNotUsedAgainWhileAnotherStreamReadsIt) {
  const Context other = *Context::make({.device = first_gpu, .stream = mock_cuda::make_stream(0)});
  Tensor x = *Tensor::from_values({5.F}, {1}, on);
  const void* const address = x.data();
  const Tensor copy = *x.clone(other);
  x = Tensor();
  EXPECT_NE(Tensor::empty(DType::float32, {1}, on)->data(), address);

  mock_cuda::set_skips_kernels(true);
  const auto layer_and_result = [&] {
    return *(*Linear::make(*full({1000, 1000}, 1), WeightOrder::in_out, {}, on))(batch_on(other, {1}, 1000),
                                                                                 other);
  };
  const Tensor result = layer_and_result();
  take_calls();
  const std::array same_size{*Tensor::empty(DType::float32, {1000, 1000}, on),
                             *Tensor::empty(DType::float32, {1000, 1000}, on)};
  EXPECT_EQ(only("cuMemAlloc_v2", take_calls()).size(), 1)
      << "the uploaded weights can be reused, but not the layer's packed ones";
  EXPECT_TRUE(other.synchronize().ok());
}

}  // namespace
}  // namespace raglan::test
