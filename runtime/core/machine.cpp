#include "runtime/core/machine.h"

#include <sched.h>
#include <sys/sysinfo.h>

#include <algorithm>
#include <array>
#include <charconv>
#include <cstdint>
#include <cstdlib>
#include <fstream>
#include <string_view>

#include "runtime/core/refuse.h"

namespace raglan {
namespace {

int cpus_in_affinity_mask() {
  std::array<cpu_set_t, 8> mask{};  // One set holds 1024 CPUs.
  if (sched_getaffinity(0, sizeof mask, mask.data()) != 0) return 1;
  return CPU_COUNT_S(sizeof mask, mask.data());
}

/// An unlimited quota is "max" in cgroup v2 and -1 in v1. Neither parses as a positive number.
[[gnu::cold]] std::int64_t quota_in(const std::string& folder) {
  std::int64_t quota = 0;
  std::int64_t period = 0;
  if (std::ifstream v2(folder + "/cpu.max"); v2) {
    v2 >> quota >> period;
  } else {
    std::ifstream(folder + "/cpu.cfs_quota_us") >> quota;
    std::ifstream(folder + "/cpu.cfs_period_us") >> period;
  }
  return quota > 0 && period > 0 ? (quota - 1) / period + 1 : no_limit;
}

[[gnu::cold]] std::int64_t memory_in(const std::string& folder) {
  std::int64_t bytes = 0;
  for (const char* name : {"/memory.max", "/memory.limit_in_bytes"}) std::ifstream(folder + name) >> bytes;
  return bytes > 0 ? bytes : no_limit;
}

}  // namespace

[[gnu::cold]] std::int64_t cgroup_limit(Resource resource, const std::string& root) {
  const char* const controller = resource == Resource::cpus ? "cpu" : "memory";
  const std::string listed = format(",{},", controller);
  std::int64_t tightest = no_limit;
  std::ifstream groups(root + "/proc/self/cgroup");
  // Each line is "id:controllers:path", and v2 lists no controllers.
  for (std::string id, controllers, path; std::getline(groups, id, ':') &&
                                          std::getline(groups, controllers, ':') &&
                                          std::getline(groups, path);) {
    const bool v2 = controllers.empty();
    if (!v2 && format(",{},", controllers).find(listed) == std::string::npos) continue;
    // Walking up to the mount also covers a container, which sees only its own group, mounted there.
    for (std::size_t end = path.size(); end != std::string::npos; end = path.rfind('/')) {
      path.resize(end);
      const std::string folder = format("{}/sys/fs/cgroup/{}{}", root, v2 ? "" : controller, path);
      tightest = std::min(tightest, resource == Resource::cpus ? quota_in(folder) : memory_in(folder));
    }
  }
  return tightest;
}

bool exceeds_machine(std::int64_t bytes) noexcept try {
  if (bytes < (1 << 26)) return false;  // Querying the system takes longer than a small call does.
  static const std::int64_t allowed = cgroup_limit(Resource::memory);
  struct sysinfo machine{};
  if (sysinfo(&machine) != 0) return false;
  const auto in_bytes = [&](unsigned long units) {
    return static_cast<std::int64_t>(units * machine.mem_unit);
  };
  return bytes - in_bytes(machine.totalswap) > std::min(in_bytes(machine.totalram), allowed);
} catch (const std::bad_alloc&) {
  return true;
}

[[gnu::cold]] int default_thread_count() noexcept {
  if (const char* setting = std::getenv("RAGLAN_NUM_THREADS")) {
    const char* end = setting + std::string_view(setting).size();
    int count = 0;
    if (std::from_chars(setting, end, count).ptr == end && count > 0) return count;
  }
  const int cpus = cpus_in_affinity_mask();
  try {
    return static_cast<int>(std::min<std::int64_t>(cpus, cgroup_limit(Resource::cpus)));
  } catch (const std::bad_alloc&) {
    return cpus;
  }
}

}  // namespace raglan
