// Makes each allocation of a call fail in turn. The call must succeed, or be refused with nothing leaked, and
// the next call must work.
#pragma once

#include <gtest/gtest.h>
#include <raglan/c/handles.h>

#include <functional>

#include "tests/samples/allocation_tracker.h"

namespace raglan::test {

/// The C interface holds this thread's last message in memory, unless that allocation failed. This resets it,
/// so that counts of blocks can be compared.
inline void reset_last_error() { ASSERT_NE(raglan_tensor_clone(nullptr, nullptr, nullptr), RAGLAN_OK); }

/// `attempt(plan)` makes the call with `allocation_policy` set to `plan`, checks its outcome, and returns the
/// number of allocations that it requested. If `samples` is set, only some of those past the 200th fail.
inline void fail_each_request(const std::function<int(AllocationPolicy plan)>& attempt, bool samples = true) {
  const int requests = attempt({});
  for (int failing = 0; failing < requests && !testing::Test::HasFailure();
       failing += samples ? 1 + failing / 200 : 1) {
    for (const bool keeps_failing : {false, true}) {
      SCOPED_TRACE("request " + std::to_string(failing) + (keeps_failing ? " and the rest" : ""));
      reset_last_error();
      const std::int64_t before = blocks_held;
      attempt({.failing = failing, .keeps_failing = keeps_failing});
      reset_last_error();
      EXPECT_EQ(blocks_held, before);
    }
  }
  attempt({});
}

inline void expect_out_of_memory_or_success(StatusCode code, std::string_view message,
                                            const AllocationPolicy& plan) {
  EXPECT_TRUE(code == StatusCode::ok || (plan.failing >= 0 && code == StatusCode::out_of_memory)) << message;
}

inline void fail_each_request_of(const std::function<Status()>& call) {
  fail_each_request([&](AllocationPolicy plan) {
    allocation_policy = plan;
    const Status status = call();
    const int requests = std::exchange(allocation_policy, {}).requests;
    expect_out_of_memory_or_success(status.code(), status.message(), plan);
    return requests;
  });
}

class OutOfMemory : public testing::Test {
 protected:
  const Context context = *Context::make({.threads = 1, .allocator = std::make_shared<CountingAllocator>()});
};

}  // namespace raglan::test
