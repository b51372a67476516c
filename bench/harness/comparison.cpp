#include "bench/harness/comparison.h"

#include <benchmark/benchmark.h>

#include <algorithm>
#include <chrono>
#include <cmath>
#include <cstring>
#include <limits>
#include <utility>

#include "bench/harness/fma_peak.h"
#include "bench/harness/memory_loops.h"

namespace raglan::bench {
namespace {

constexpr int rounds = 25;

class Runner {
 public:
  explicit Runner(std::function<void()> body) : body_(std::move(body)) {}

  /// Turns are short and many, so that other load on the machine slows every runner alike.
  void take_turn() {
    double spent = 0;
    for (int run = 0; spent < 1e-3 || (run < 3 && spent < 10e-3); ++run) {
      const auto start = std::chrono::steady_clock::now();
      for (int call = 0; call < calls_; ++call) body_();
      const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
      best_ = std::min(best_, seconds / calls_);
      spent += seconds;
      if (seconds < 20e-6) calls_ *= 2;  // That was too short for the clock to measure.
    }
  }

  [[nodiscard]] double best_seconds() const { return best_; }

 private:
  std::function<void()> body_;
  int calls_ = 1;
  double best_ = std::numeric_limits<double>::infinity();
};

void run_plain(const Comparison& comparison, const Tensor& out) {
  const Baseline& baseline = comparison.baseline;
  baseline.loop ? baseline.loop(floats(out))
                : baseline.id_loop(static_cast<std::int64_t*>(out.mutable_data()));
}

bool answers_agree(const Comparison& comparison) {
  comparison.raglan(Context::shared()).throw_if_error();
  const Tensor expected = *fill(comparison.result, 0);
  run_plain(comparison, expected);
  if (comparison.baseline.id_loop) return std::ranges::equal(ids_in(comparison.result), ids_in(expected));
  return std::ranges::equal(*comparison.result.values<float>(), *expected.values<float>(),
                            [](float a, float b) { return std::abs(a - b) <= 1e-5F + 1e-3F * std::abs(b); });
}

/// The tensors that the limit only reads.
TensorList only_read(const Comparison& comparison) {
  if (comparison.baseline.limit == Limit::fill) return {};
  if (comparison.baseline.limit == Limit::copy) {
    return {comparison.baseline.inputs.begin() + 1, comparison.baseline.inputs.end()};
  }
  TensorList all = comparison.baseline.inputs;
  all.push_back(comparison.result);
  return all;
}

/// The bytes that are moved, or for an arithmetic limit the floating-point operations.
std::int64_t work_of(const Comparison& comparison) {
  if (comparison.baseline.limit == Limit::arithmetic) return 2 * comparison.baseline.multiply_adds;
  std::int64_t bytes = bytes_in(comparison.result) * (comparison.baseline.limit == Limit::copy   ? 2
                                                      : comparison.baseline.limit == Limit::fill ? 1
                                                                                                 : 0);
  for (const Tensor& tensor : only_read(comparison)) bytes += bytes_in(tensor);
  return bytes;
}

/// The limit is the faster of a vector loop and the C library's function.
std::vector<Runner> limit_runners(const Comparison& comparison) {
  const float* from = floats(comparison.baseline.inputs[0]);
  float* to = floats(comparison.result);
  const std::int64_t count = bytes_in(comparison.result) / 4;
  const auto read_and = [read = only_read(comparison)](auto write) {
    return Runner([=] {
      write();
      for (const Tensor& tensor : read) {
        benchmark::DoNotOptimize(read_floats(floats(tensor), bytes_in(tensor) / 4));
      }
    });
  };
  switch (comparison.baseline.limit) {
    case Limit::arithmetic:
      return {Runner([work = comparison.baseline.multiply_adds] { multiply_adds_at_peak(work); })};
    case Limit::read: return {read_and([] {})};
    case Limit::copy:
      return {read_and([=] { copy_floats(from, to, count); }),
              read_and([=] { std::memcpy(to, from, count * 4); })};
    case Limit::fill:
      return {read_and([=] { fill_floats(to, count); }), read_and([=] { std::memset(to, 0, count * 4); })};
    default: return {};
  }
}

void run_comparison(benchmark::State& state, Comparison comparison) {
  const Context one_thread = *Context::make({.threads = 1});
  if (comparison.baseline.inputs.empty()) comparison.baseline.inputs = {*comparison.result.clone()};
  const bool has_loop = comparison.baseline.has_loop();
  if (has_loop && !answers_agree(comparison)) {
    state.SkipWithError("Raglan and the plain loop disagree");
    return;
  }
  Runner alone([&] { comparison.raglan(one_thread).throw_if_error(); });
  Runner together([&] { comparison.raglan(Context::shared()).throw_if_error(); });
  Runner plain([&] { run_plain(comparison, comparison.result); });
  std::vector<Runner> limits = limit_runners(comparison);
  while (state.KeepRunning()) {
    together.take_turn();
    if (has_loop) plain.take_turn();
    alone.take_turn();
    for (Runner& runner : limits) runner.take_turn();
  }
  const double limit =
      limits.empty() ? 0 : std::ranges::min(limits, {}, &Runner::best_seconds).best_seconds();
  state.counters = {{"one_thread_s", alone.best_seconds()},
                    {"all_threads_s", together.best_seconds()},
                    {"plain_s", has_loop ? plain.best_seconds() : 0},
                    {"limit_s", limit},
                    {"work", static_cast<double>(work_of(comparison))},
                    {"rows", static_cast<double>(comparison.rows)}};
}

}  // namespace

void add_comparison(const std::string& name, std::function<Comparison()> make) {
  benchmark::RegisterBenchmark(name.c_str(), [make = std::move(make)](benchmark::State& state) {
    run_comparison(state, make());
  })->Iterations(rounds);
}

}  // namespace raglan::bench
