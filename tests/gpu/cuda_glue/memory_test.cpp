// How device memory and pinned memory are allocated, cached and freed.
#include "tests/gpu/cuda_glue/fixture.h"

namespace raglan::test {
namespace {

using testing::IsEmpty;

TEST_F(CudaGlue, AnUploadKeepsItsOwnCopyUntilTheStreamIsPastIt) {
  TensorList uploaded;
  for (const float value : {1.F, 2.F, 3.F}) uploaded.push_back(*Tensor::from_values({value}, {1}, on));
  EXPECT_EQ(only("cuMemHostAlloc", take_calls()).size(), 3);
  for (int i = 0; i < 3; ++i) EXPECT_EQ((*uploaded[i].to_host(on)->values<float>())[0], i + 1);
  ASSERT_TRUE(Tensor::from_values({4.F}, {1}, on).ok());
  EXPECT_THAT(only("cuMemHostAlloc", take_calls()), IsEmpty());
}

TEST_F(CudaGlue, PinnedMemoryIsBoundedAndCanBeReleased) {
  const Tensor large = *full({4 << 20}, 1);
  for (int turn = 0; turn < 18; ++turn) ASSERT_TRUE(large.to_device(on).ok());
  EXPECT_EQ(only("cuMemHostAlloc", take_calls()).size(), 16);
  ASSERT_TRUE(on.synchronize().ok());
  on.release_cached_memory();
  EXPECT_EQ(mock_cuda::live_objects(), 0);
}

TEST_F(CudaGlue, MemoryIsCachedForItsStreamAndFreedWhenItRunsOut) {
  constexpr std::int64_t half = mock_cuda::device_bytes / 2 + 1;
  const void* const first = Tensor::empty(DType::uint8, {half}, on)->data();
  EXPECT_EQ(Tensor::empty(DType::uint8, {half + 1000}, on)->data(), first);
  EXPECT_EQ(only("cuMemAlloc_v2", take_calls()).size(), 1);

  const Context other = *Context::make({.device = first_gpu});
  const Tensor held = *Tensor::empty(DType::uint8, {half}, other);
  EXPECT_NE(held.data(), first);
  EXPECT_EQ(only("cuMemFree_v2", take_calls()).size(), 1);
  EXPECT_EQ(Tensor::empty(DType::uint8, {half}, on).status().code(), StatusCode::out_of_memory);

  ASSERT_TRUE(full({10}, 1, {}, on).ok());
  on.release_cached_memory();
  EXPECT_EQ(mock_cuda::live_objects(), 1);
}

TEST_F(CudaGlue, ATensorOutlivesItsContext) {
  const Tensor x = *Tensor::from_values({5.F}, {1}, on);
  context.reset();
  EXPECT_THAT(only("cuMemFree_v2", take_calls()), IsEmpty());
  EXPECT_EQ((*x.to_host(*Context::make({.device = first_gpu, .stream = stream}))->values<float>())[0], 5);
}

TEST_F(CudaGlue, TheCallersAllocatorGivesResultsAndScratch) {
  struct Counting : Allocator {
    void* allocate(std::size_t bytes, std::size_t /*alignment*/) noexcept override {
      ++live, ++made;
      return mock_cuda::make_buffer(0, bytes);
    }
    void deallocate(void* /*memory*/, std::size_t /*bytes*/, std::size_t /*alignment*/) noexcept override {
      --live;
    }
    int live = 0, made = 0;
  };
  const auto mine = std::make_shared<Counting>();
  const Context with_mine = *Context::make({.device = first_gpu, .allocator = mine});
  const Tensor out = *clip_by_norm(*full({10}, 1, {}, with_mine), 1, with_mine);
  EXPECT_GT(mine->made, 2);
  EXPECT_EQ(mine->live, 1);
  EXPECT_THAT(only("cuMemAlloc_v2", take_calls()), IsEmpty());
}

}  // namespace
}  // namespace raglan::test
