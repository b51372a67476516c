#include <sched.h>
#include <sys/wait.h>
#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <chrono>
#include <fstream>
#include <thread>

#include "runtime/core/machine.h"
#include "tests/support/expect.h"
#include "tests/support/pools.h"
#include "tests/support/process.h"

namespace raglan::test {
namespace {

/// Fills and checks a tensor that is large enough to be split among threads.
bool fills_correctly(const Context& context, int value) {
  const Tensor x = *fill_constant({1 << 19}, DType::int32, value, context);
  return std::ranges::count(*x.values<int>(), value) == x.elements();
}

/// Each share of the job waits for all the others, so this gives up unless they run concurrently.
bool runs_shares_at_once(ThreadPool& pool) {
  struct Meeting {
    int expected;
    std::atomic<int> arrived = 0;
    std::atomic<bool> gave_up = false;
  } meeting{pool.size()};
  const auto wait_for_all = [](void* state, int /*share*/) noexcept {
    auto& all = *static_cast<Meeting*>(state);
    const auto deadline = std::chrono::steady_clock::now() + std::chrono::seconds(20);
    for (++all.arrived; all.arrived < all.expected && !all.gave_up; std::this_thread::yield()) {
      if (std::chrono::steady_clock::now() > deadline) all.gave_up = true;
    }
  };
  pool.run(meeting.expected, {wait_for_all, &meeting});
  return !meeting.gave_up;
}

bool holds_in_a_child(const auto& condition) {
  const pid_t child = fork();
  if (child == 0) _exit(condition() ? 0 : 1);
  int status = -1;
  return waitpid(child, &status, 0) == child && status == 0;
}

int running_threads() {
  int count = 0;
  for (const auto& task : std::filesystem::directory_iterator("/proc/self/task")) {
    std::string line;
    std::getline(std::ifstream(task.path() / "stat"), line);
    count += contains(line, ") R ") ? 1 : 0;
  }
  return count;
}

TEST(Threads, TheCallersPoolDoesTheWork) {
  const auto pool = std::make_shared<BackwardPool>();
  EXPECT_TRUE(fills_correctly(*Context::make({.thread_pool = pool}), 1));
  EXPECT_EQ(pool->jobs, 1);
}

TEST(Threads, SleepWhenIdleAndWakeAgain) {
  ThreadPool& pool = *with_threads(4).thread_pool();
  ASSERT_TRUE(runs_shares_at_once(pool));
  for (int tries = 0; tries < 2000 && running_threads() > 1; ++tries) {
    std::this_thread::sleep_for(std::chrono::milliseconds(10));
  }
  EXPECT_EQ(running_threads(), 1);
  EXPECT_TRUE(runs_shares_at_once(pool));
}

TEST(Threads, WorkAfterFork) {
  const Context& context = with_threads(3);
  ASSERT_TRUE(fills_correctly(context, 1));
  EXPECT_TRUE(holds_in_a_child(
      [&] { return fills_correctly(context, 2) && runs_shares_at_once(*context.thread_pool()); }));
  EXPECT_TRUE(fills_correctly(context, 3));
}

TEST(Threads, FollowTheEnvironmentAndTheAffinityMask) {
  EXPECT_TRUE(holds_in_a_child(
      [] { return setenv("RAGLAN_NUM_THREADS", "37", 1) == 0 && default_thread_count() == 37; }));
  EXPECT_TRUE(holds_in_a_child([] {
    cpu_set_t one{};
    CPU_SET(sched_getcpu(), &one);
    return unsetenv("RAGLAN_NUM_THREADS") == 0 && sched_setaffinity(0, sizeof one, &one) == 0 &&
           default_thread_count() == 1;
  }));
}

TEST(Threads, AndMemoryFollowTheTightestCgroup) {
  TemporaryFolder v2;
  v2.write("proc/self/cgroup", "0::/outer/inner\n");
  v2.write("sys/fs/cgroup/outer/inner/cpu.max", "max 100000\n");
  EXPECT_EQ(cgroup_limit(Resource::cpus, v2.path()), no_limit);
  v2.write("sys/fs/cgroup/outer/cpu.max", "250000 100000\n");
  v2.write("sys/fs/cgroup/cpu.max", "800000 100000\n");
  EXPECT_EQ(cgroup_limit(Resource::cpus, v2.path()), 3);
  v2.write("sys/fs/cgroup/outer/inner/memory.max", "max\n");
  v2.write("sys/fs/cgroup/outer/memory.max", "4000000000\n");
  EXPECT_EQ(cgroup_limit(Resource::memory, v2.path()), 4'000'000'000);

  TemporaryFolder v1;
  v1.write("proc/self/cgroup", "5:cpuset:/other\n4:cpu,cpuacct:/hidden\n3:memory:/hidden\n");
  v1.write("sys/fs/cgroup/cpu/cpu.cfs_quota_us", "50000\n");
  v1.write("sys/fs/cgroup/cpu/cpu.cfs_period_us", "100000\n");
  EXPECT_EQ(cgroup_limit(Resource::cpus, v1.path()), 1);
  v1.write("sys/fs/cgroup/memory/memory.limit_in_bytes", "5000\n");
  EXPECT_EQ(cgroup_limit(Resource::memory, v1.path()), 5000);
}

TEST(Context, RefusesWhatItCannotGive) {
  EXPECT_TRUE(
      refused(Context::make({.threads = -1}).status(), StatusCode::invalid_argument, "threads is -1"));
  EXPECT_TRUE(refused(Context::make({.threads = 2, .thread_pool = std::make_shared<BackwardPool>()}).status(),
                      StatusCode::invalid_argument, "not both"));
  EXPECT_TRUE(refused(Context::make({.device = {DeviceKind::cuda, 999}}).status(), StatusCode::unsupported,
                      "cuda:999 is not available"));
  EXPECT_TRUE(refused(Context::make({.device = {DeviceKind::cpu, 1}}).status(), StatusCode::invalid_argument,
                      "cpu:1"));
  int stream = 0;
  EXPECT_TRUE(
      refused(Context::make({.stream = &stream}).status(), StatusCode::invalid_argument, "only CUDA"));
}

}  // namespace
}  // namespace raglan::test
