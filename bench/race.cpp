#include "bench/race.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "bench/plain_loops.h"

namespace raglan::bench {
namespace {

constexpr int rounds = 10;

class Runner {
 public:
  explicit Runner(std::function<void()> body) : body_(std::move(body)) {}

  /// Runs until its own data has won the cache back from the others, which takes the L3 several passes.
  void take_turn() {
    double spent = 0;
    for (int run = 0; spent < 2e-3 || (run < 12 && spent < 15e-3); ++run) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls_; ++call) body_();
      const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      best_ = std::min(best_, seconds / calls_);
      spent += seconds;
      if (seconds < 20e-6) calls_ *= 2;  // Too short for the clock.
    }
  }

  [[nodiscard]] double best_seconds() const { return best_; }

 private:
  std::function<void()> body_;
  int calls_ = 1;
  double best_ = std::numeric_limits<double>::infinity();
};

bool answers_agree(const Race& race, const Context& context) {
  race.raglan(context).throw_if_error();
  race.plain();
  return std::ranges::equal(*race.result.values<float>(), *race.plain_result.values<float>(),
                            [](float a, float b) { return std::abs(a - b) <= 1e-5F + 1e-3F * std::abs(b); });
}

/// The limit is the fastest of these.
std::vector<Runner> limit_runners(const Race& race) {
  const std::int64_t count = race.bytes / (race.limit == Limit::read ? 4 : 8);
  const Tensor source = random_tensor({count});
  const float* from = floats(source);
  if (race.limit == Limit::read) {
    return {Runner([source, from, count] { benchmark::DoNotOptimize(plain::read(from, count)); })};
  }
  const Tensor target = *source.clone();
  float* to = floats(target);
  return {Runner([source, target, from, to, count] { plain::copy(from, to, count); }),
          Runner([source, target, from, to, count] { std::memcpy(to, from, count * sizeof(float)); })};
}

void run_race(benchmark::State& state, const Race& race) {
  const Context one_thread = *Context::make({.threads = 1});
  if (!answers_agree(race, Context::shared())) {
    state.SkipWithError("Raglan and the plain loop disagree");
    return;
  }
  Runner alone([&] { race.raglan(one_thread).throw_if_error(); });
  Runner together([&] { race.raglan(Context::shared()).throw_if_error(); });
  Runner plain(race.plain);
  std::vector<Runner> limits = limit_runners(race);
  while (state.KeepRunning()) {
    for (Runner* runner : {&alone, &together, &plain}) runner->take_turn();
    for (Runner& runner : limits) runner.take_turn();
  }
  state.counters = {{"one_thread_s", alone.best_seconds()},
                    {"all_threads_s", together.best_seconds()},
                    {"plain_s", plain.best_seconds()},
                    {"limit_s", std::ranges::min(limits, {}, &Runner::best_seconds).best_seconds()},
                    {"bytes", static_cast<double>(race.bytes)},
                    {"rows", static_cast<double>(race.rows)}};
}

}  // namespace

void add_race(const std::string& name, std::function<Race()> make) {
  benchmark::RegisterBenchmark(name.c_str(), [make = std::move(make)](benchmark::State& state) {
    run_race(state, make());
  })->Iterations(rounds);
}

}  // namespace raglan::bench
