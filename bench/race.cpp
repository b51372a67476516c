#include "bench/race.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "bench/fma_peak.h"
#include "bench/plain_loops.h"

namespace raglan::bench {
namespace {

constexpr int rounds = 25;

class Runner {
 public:
  explicit Runner(std::function<void()> body) : body_(std::move(body)) {}

  /// Turns are short and many, so that a busy neighbour slows every runner alike.
  void take_turn() {
    double spent = 0;
    for (int run = 0; spent < 1e-3 || (run < 3 && spent < 10e-3); ++run) {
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

void run_plain(const Race& race, const Tensor& out) {
  race.plain ? race.plain(floats(out)) : race.plain_ids(static_cast<std::int64_t*>(out.mutable_data()));
}

bool answers_agree(Race& race) {
  race.raglan(race.result, Context::shared()).throw_if_error();
  const Tensor expected = *fill(race.result, 0);
  run_plain(race, expected);
  if (!race.plain) return std::ranges::equal(ids_in(race.result), ids_in(expected));
  return std::ranges::equal(*race.result.values<float>(), *expected.values<float>(),
                            [](float a, float b) { return std::abs(a - b) <= 1e-5F + 1e-3F * std::abs(b); });
}

/// The tensors that the limit only reads.
TensorList only_read(const Race& race) {
  if (race.limit == Limit::fill) return {};
  if (race.limit == Limit::copy) return {race.inputs.begin() + 1, race.inputs.end()};
  TensorList all = race.inputs;
  all.push_back(race.result);
  return all;
}

/// In bytes, or in floating-point operations.
std::int64_t work_of(const Race& race) {
  if (race.limit == Limit::arithmetic) return 2 * race.multiply_adds;
  std::int64_t bytes = bytes_in(race.result) * (race.limit == Limit::copy   ? 2
                                                : race.limit == Limit::fill ? 1
                                                                            : 0);
  for (const Tensor& tensor : only_read(race)) bytes += bytes_in(tensor);
  return bytes;
}

/// The limit is the fastest of these: a vector loop, and the C library.
std::vector<Runner> limit_runners(const Race& race) {
  const float* from = floats(race.inputs[0]);
  float* to = floats(race.result);
  const std::int64_t count = bytes_in(race.result) / 4;
  const auto read_and = [read = only_read(race)](auto write) {
    return Runner([=] {
      write();
      for (const Tensor& tensor : read) {
        benchmark::DoNotOptimize(plain::read(floats(tensor), bytes_in(tensor) / 4));
      }
    });
  };
  switch (race.limit) {
    case Limit::arithmetic: return {Runner([work = race.multiply_adds] { multiply_adds_at_peak(work); })};
    case Limit::read: return {read_and([] {})};
    case Limit::copy:
      return {read_and([=] { plain::copy(from, to, count); }),
              read_and([=] { std::memcpy(to, from, count * 4); })};
    default:
      return {read_and([=] { plain::fill(from, to, count); }),
              read_and([=] { std::memset(to, 0, count * 4); })};
  }
}

void run_race(benchmark::State& state, Race race) {
  const Context one_thread = *Context::make({.threads = 1});
  if (!answers_agree(race)) {
    state.SkipWithError("Raglan and the plain loop disagree");
    return;
  }
  Runner alone([&] { race.raglan(race.result, one_thread).throw_if_error(); });
  Runner together([&] { race.raglan(race.result, Context::shared()).throw_if_error(); });
  Runner plain([&] { run_plain(race, race.result); });
  std::vector<Runner> limits = limit_runners(race);
  while (state.KeepRunning()) {
    for (Runner* runner : {&together, &plain, &alone}) runner->take_turn();
    for (Runner& runner : limits) runner.take_turn();
  }
  state.counters = {{"one_thread_s", alone.best_seconds()},
                    {"all_threads_s", together.best_seconds()},
                    {"plain_s", plain.best_seconds()},
                    {"limit_s", std::ranges::min(limits, {}, &Runner::best_seconds).best_seconds()},
                    {"work", static_cast<double>(work_of(race))},
                    {"rows", static_cast<double>(race.rows)}};
}

}  // namespace

void add_race(const std::string& name, std::function<Race()> make) {
  benchmark::RegisterBenchmark(name.c_str(), [make = std::move(make)](benchmark::State& state) {
    run_race(state, make());
  })->Iterations(rounds);
}

}  // namespace raglan::bench
