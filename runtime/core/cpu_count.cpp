#include "runtime/core/cpu_count.h"

#include <sched.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <limits>
#include <string_view>

namespace raglan {
namespace {

int cpus_in_affinity_mask() {
  std::array<cpu_set_t, 8> mask{};  // One set holds 1024 CPUs.
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof mask, mask.data());
}

/// No limit is written "max" in v2 and -1 in v1; neither reads as a positive number.
std::optional<int> quota_in(const std::string& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream v2(folder + "/cpu.max"); v2) {
    v2 >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  if (quota <= 0 || period <= 0) return std::nullopt;
  return static_cast<int>(std::min<std::int64_t>((quota - 1) / period + 1, std::numeric_limits<int>::max()));
}

}  // namespace

std::optional<int> cgroup_cpu_quota(const std::string& root) {
  std::optional<int> tightest;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is "id:controllers:path", and v2 lists no controllers.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool v2 = controllers.empty();
    if (!v2 && ("," + controllers + ",").find(",cpu,") == std::string::npos) continue;
    const std::string mount = root + (v2 ? "/sys/fs/cgroup" : "/sys/fs/cgroup/cpu");
    // Walking up to the mount also covers a container, which sees only its own group, mounted there.
    for (std::size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      if (const auto quota = quota_in(mount + path)) tightest = std::min(tightest.value_or(*quota), *quota);
    }
  }
  return tightest;
}

int default_thread_count() noexcept {
  if (const char* setting = std::getenv("RAGLAN_NUM_THREADS")) {
    const char* end = setting + std::string_view(setting).size();
    int count = 0;
    if (std::from_chars(setting, end, count).ptr == end && count > 0) return count;
  }
  const int cpus = cpus_in_affinity_mask();
  try {
    return std::min(cpus, cgroup_cpu_quota("").value_or(cpus));
  } catch (const std::bad_alloc&) {
    return cpus;
  }
}

}  // namespace raglan
