// The tuner's child process. It reads a job from its input, checks and times the candidates, and prints the
// result. Both are JSON, which tools/raglan_tune/trial.py describes.
#include <dlfcn.h>

#include <cmath>
#include <deque>
#include <iostream>

#include "runtime/dispatch/kernel.h"
#include "tools/trial/case.h"
#include "tools/trial/cores.h"

namespace raglan::trial {
namespace {

using Json = nlohmann::json;
using Prepare = decltype(&raglan_prepare_run);

/// The largest value of each argument, from kernels that were built to report them.
std::map<std::string, int>& recorded_sizes() {
  static std::map<std::string, int> sizes;
  return sizes;
}

Prepare load(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Prepare>(dlsym(library, "raglan_prepare_run"));
}

using Table = std::vector<std::vector<double>>;

/// Returns the seconds by round, by candidate and by case. The candidates run a case one straight after
/// another, in rotating order, so that other load on the machine slows them all alike.
Json compare(std::deque<Case>& cases, std::size_t candidates, const Context& context, const Json& job) {
  const Json& threshold = job.at("give_up_above");
  bool gives_up = threshold.is_number();
  std::size_t shared_core_rounds = 0;
  std::vector<Table> rounds;
  while (rounds.size() < job.at("rounds") && (!gives_up || rounds.size() < 2)) {
    if (!runs_in_parallel(context, rounds.empty() ? 1 : 0.05)) ++shared_core_rounds;
    Table& seconds = rounds.emplace_back(candidates, std::vector<double>(cases.size()));
    double log_ratio = 0;
    for (std::size_t i = 0; i < cases.size(); ++i) {
      for (std::size_t turn = 0; turn < candidates; ++turn) {
        const std::size_t candidate = (rounds.size() + turn) % candidates;
        seconds[candidate][i] = cases[i].seconds_of(candidate, context);
      }
      log_ratio += std::log(seconds.back()[i] / seconds.front()[i]) / static_cast<double>(cases.size());
    }
    gives_up = gives_up && std::exp(log_ratio) > threshold;
  }
  return {{"seconds", rounds}, {"shared_a_core", 4 * shared_core_rounds > rounds.size()}};
}

/// The name that the tuning database has for this CPU's instruction set.
const char* best_isa() {
#ifdef __x86_64__
  const cpu::Features features = cpu::usable_features();
  return (features & cpu::avx512) != 0 ? "avx512" : (features & cpu::avx2) != 0 ? "avx2" : "sse41";
#else
  return "neon";
#endif
}

/// The names of the dot-product extensions that kernels may use here.
std::vector<std::string> extensions() {
  std::vector<std::string> names;
  for (const auto& [name, feature] : {std::pair("avxvnni", cpu::avxvnni),
                                      {"avx512vnni", cpu::avx512vnni},
                                      {"avx512bf16", cpu::avx512bf16},
                                      {"amx", cpu::amx},
                                      {"dotprod", cpu::dotprod}}) {
    if (cpu::can_run(feature)) names.emplace_back(name);
  }
  return names;
}

Json describe(const Context& context) {
  const Device device = context.device();
  return {{"isa", best_isa()},
          {"extensions", extensions()},
          {"threads", Context::shared().threads()},
          {"gpu", device == Device() ? "" : devices(device.kind)->at(device.index).name}};
}

Json run(const Json& job) {
  const Device device = *device_named(job.at("device").get<std::string>());
  std::vector<Context> contexts;
  for (const int threads : job.at("threads")) {
    contexts.push_back(*Context::make({.device = device, .threads = threads}));
  }
  if (!job.contains("candidates")) return describe(contexts.at(0));

  if (device == Device()) pin_threads(contexts);
  setenv("HL_NUM_THREADS", "1", 1);  // For the baseline's runtime.

  std::vector<Prepare> candidates;
  for (const Json& path : job["candidates"]) candidates.push_back(load(path));
  std::deque<Case> cases;
  for (const char* list : {"checked", "timed"}) {
    cases.clear();
    for (const Json& json : job.at(list)) {
      Case& next = cases.emplace_back(json, candidates, contexts[0]);
      for (const Context& context : contexts) {
        if (next.first_to_differ(context) != 0) return {{"differs_in", json.at("label")}};
      }
    }
  }
  Json comparisons = Json::array();
  for (const Context& context : contexts) {
    comparisons.push_back(compare(cases, candidates.size(), context, job));
  }
  return {{"comparisons", comparisons}, {"sizes", recorded_sizes()}};
}

}  // namespace
}  // namespace raglan::trial

extern "C" int raglankernel_record_size(const char* what, int size) {
  int& largest = raglan::trial::recorded_sizes()[what];
  largest = std::max(largest, size);
  return 0;
}

int main() try {
  std::cout << raglan::trial::run(nlohmann::json::parse(std::cin)) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
