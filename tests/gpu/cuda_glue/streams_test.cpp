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
      EXPECT_EQ(stand_in::context_depth(), 0);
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
  stand_in::set_capturing(stream, true);
  for (const Status& status : {relu(x, on).status(), x.clone(on).status(), x.to_host(on).status(),
                               Tensor::from_values({1.F}, {1}, on).status(), on.synchronize()}) {
    EXPECT_EQ(status.code(), StatusCode::unsupported);
    EXPECT_THAT(std::string(status.message()), HasSubstr("CUDA graph"));
  }
  EXPECT_THAT(functions_in(take_calls()), ElementsAre("cuStreamIsCapturing"));
  stand_in::set_capturing(stream, false);
}

TEST_F(CudaGlue, AnotherStreamWaitsForATensorEvenOnceItsOwnIsGone) {
  const Context other = *Context::make({.device = first_gpu, .stream = stand_in::make_stream(0)});
  const Tensor early = *Tensor::from_values({5.F}, {1}, on);
  EXPECT_EQ((*early.clone(other)->to_host(other)->values<float>())[0], 5);

  const Tensor late = *Tensor::from_values({6.F}, {1}, on);
  stand_in::fail_next_check();
  const Tensor invalid = *lookup_table(*Tensor::empty(DType::int32, {1}, on), batch_on(on, {1}, 1), {}, on);
  context.reset();
  stand_in::destroy_stream(stream);
  const Tensor copy = *late.to_host(other);
  EXPECT_EQ((*copy.values<float>())[0], 6);
  EXPECT_EQ(invalid.to_host(other).status().code(), StatusCode::out_of_range);
}

TEST_F(CudaGlue, MemoryIsNotUsedAgainWhileAnotherStreamReadsIt) {
  const Context other = *Context::make({.device = first_gpu, .stream = stand_in::make_stream(0)});
  Tensor x = *Tensor::from_values({5.F}, {1}, on);
  const void* const address = x.data();
  const Tensor copy = *x.clone(other);
  x = Tensor();
  EXPECT_NE(Tensor::empty(DType::float32, {1}, on)->data(), address);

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
