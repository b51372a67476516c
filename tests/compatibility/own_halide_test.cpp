// An application with its own Halide runtime and hooks. The application and Raglan must not affect each
// other.
#include <HalideBuffer.h>
#include <gtest/gtest.h>
#include <raglan/raglan.h>

#include <atomic>

#include "own_pipeline.h"

namespace {

std::atomic<int> hooks_called = 0;

TEST(OwnHalideRuntime, WorksBesideRaglan) {
  halide_set_custom_malloc([](void* user, std::size_t bytes) {
    ++hooks_called;
    return halide_default_malloc(user, bytes);
  });
  halide_set_custom_do_par_for(
      [](void* user, halide_task_t task, int first, int count, std::uint8_t* closure) {
        ++hooks_called;
        return halide_default_do_par_for(user, task, first, count, closure);
      });
  halide_set_error_handler([](void* /*user*/, const char* /*message*/) { ++hooks_called; });

  constexpr int count = 1 << 20;
  const raglan::Context context = *raglan::Context::make({.threads = 2});
  const raglan::Tensor ones = *raglan::full({count}, 1, {}, context);
  EXPECT_FALSE(raglan::clip(ones, 1, 0, context).ok());
  EXPECT_EQ(hooks_called, 0);

  Halide::Runtime::Buffer<const float> x(ones.values<float>()->data(), count);
  Halide::Runtime::Buffer<float> threes(count);
  ASSERT_EQ(own_pipeline(x, threes), 0);
  EXPECT_EQ(hooks_called, 2);

  halide_shutdown_thread_pool();
  const raglan::Tensor sum =
      *raglan::reduce_sum(*raglan::Tensor::view(threes.data(), {count}), 0, {}, context);
  EXPECT_EQ(sum.values<float>()->front(), 3 * count);
  EXPECT_EQ(hooks_called, 2);
}

}  // namespace
