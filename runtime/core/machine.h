// The CPUs and the memory that this process may use.
#pragma once

#include <cstdint>
#include <limits>
#include <string>

namespace raglan {

/// `RAGLAN_NUM_THREADS` if that is a positive number; otherwise the CPUs that this process may use.
int default_thread_count() noexcept;

/// Whether `bytes` is more than the RAM that this process may use, plus swap. With overcommit such an
/// allocation succeeds, and the process is killed when the pages are touched.
bool exceeds_machine(std::int64_t bytes) noexcept;

enum class Resource : std::uint8_t { cpus, memory };
inline constexpr std::int64_t no_limit = std::numeric_limits<std::int64_t>::max();

/// The tightest limit on this process's cgroup or above it, in whole CPUs or in bytes. It reads cgroup v1 and
/// v2 under `root`.
std::int64_t cgroup_limit(Resource resource, const std::string& root = "");

}  // namespace raglan
