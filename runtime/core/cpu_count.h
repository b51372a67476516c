#pragma once

#include <optional>
#include <string>

namespace raglan {

/// `RAGLAN_NUM_THREADS` if that is a positive number; otherwise the CPUs that this process may use.
int default_thread_count() noexcept;

/// The tightest CPU quota on this process's cgroup or above it, rounded up to whole CPUs. It reads cgroup
/// v1 and v2 under `root`, which is "" outside tests.
std::optional<int> cgroup_cpu_quota(const std::string& root);

}  // namespace raglan
