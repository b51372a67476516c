// The tuner's child process. It reads a job from its input, checks and times the candidates, and prints the
// result. Both are JSON, which tools/raglan_tune/trial.py describes.
#include <dlfcn.h>
#include <sched.h>

#include <cmath>
#include <deque>
#include <iostream>

#include "runtime/launch/kernel.h"
#include "tools/trial/case.h"

namespace raglan::trial {
namespace {

using Json = nlohmann::json;
using Prepare = decltype(&raglan_prepare_run);

/// The largest value of each argument, from kernels that were built to report them.
std::map<std::string, int>& noted_sizes() {
  static std::map<std::string, int> sizes;
  return sizes;
}

Prepare load(const std::string& path) {
  void* const library = dlopen(path.c_str(), RTLD_NOW | RTLD_LOCAL);
  if (library == nullptr) throw std::runtime_error(dlerror());
  return reinterpret_cast<Prepare>(dlsym(library, "raglan_prepare_run"));
}

/// Gives this thread one CPU, and the pools' threads the rest. Turns are so short that the system would often leave
/// them all on one, and then whatever avoids threads would win.
void spread_threads(const std::vector<Context>& contexts) {
  cpu_set_t others;
  cpu_set_t own{};
  const int cpu = sched_getcpu();
  if (sched_getaffinity(0, sizeof others, &others) != 0 || CPU_COUNT(&others) < 2 || cpu < 0) return;
  CPU_CLR(cpu, &others);
  CPU_SET(cpu, &own);
  sched_setaffinity(0, sizeof others, &others);
  for (const Context& context : contexts) {
    if (context.threads() > 1) context.thread_pool()->run(context.threads(), {[](void*, int) noexcept {}, nullptr});
  }
  sched_setaffinity(0, sizeof own, &own);
}

using Table = std::vector<std::vector<double>>;

/// By round, by candidate, and then by case and context. The candidates' turns at one case are side by side,
/// in rotating order, so that whatever else the machine is doing slows them alike.
std::vector<Table> race(std::deque<Case>& cases, std::size_t candidates, const std::vector<Context>& contexts,
                        const Json& job) {
  const std::size_t timings = cases.size() * contexts.size();
  const Json& bar = job.at("give_up_above");
  std::vector<Table> rounds;
  for (bool is_hopeless = bar.is_number();
       rounds.size() < job.at("rounds") && !(is_hopeless && rounds.size() == 2);) {
    Table& seconds = rounds.emplace_back(candidates, std::vector<double>(timings));
    double log_ratio = 0;
    for (std::size_t i = 0; i < timings; ++i) {
      for (std::size_t turn = 0; turn < candidates; ++turn) {
        const std::size_t candidate = (rounds.size() + turn) % candidates;
        seconds[candidate][i] =
            cases[i / contexts.size()].seconds_of(candidate, contexts[i % contexts.size()]);
      }
      log_ratio += std::log(seconds.back()[i] / seconds.front()[i]) / static_cast<double>(timings);
    }
    is_hopeless = is_hopeless && std::exp(log_ratio) > bar;
  }
  return rounds;
}

Json describe(const Context& context) {
  constexpr std::array isas{"", "neon", "sse41", "avx2", "avx512"};
  const Device device = context.device();
  return {{"isa", isas.at(static_cast<int>(best_isa()))},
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

  if (device == Device()) spread_threads(contexts);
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
  return {{"seconds", race(cases, candidates.size(), contexts, job)}, {"sizes", noted_sizes()}};
}

}  // namespace
}  // namespace raglan::trial

extern "C" int raglankernel_note(const char* what, int size) {
  int& largest = raglan::trial::noted_sizes()[what];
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
