#include <benchmark/benchmark.h>

#include <cstdio>
#include <iostream>

#include "bench/race.h"

namespace raglan::bench {
namespace {

/// Prints a Markdown table.
class RatioTable : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    std::printf("| %-46s | %10s | %8s | %12s | %8s | %8s | %d threads |\n", "Workload", "us", "ns a row",
                "GB, GFLOP /s", "of limit", "vs plain", raglan::Context::shared().threads());
    std::printf("|%s|-----------:|---------:|-------------:|---------:|---------:|----------:|\n",
                std::string(48, '-').c_str());
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const char* name = run.run_name.function_name.c_str();
      if (run.counters.empty()) {
        std::printf("| %-46s | wrong answer\n", name);
        failed = true;
        continue;
      }
      const auto figure = [&](const char* key) { return run.counters.at(key).value; };
      const double seconds = figure("one_thread_s");
      std::printf("| %-46s | %10.3f | %8.2f | %12.1f | %7.0f%% | %7.2fx | %8.2fx |\n", name, seconds * 1e6,
                  seconds * 1e9 / figure("rows"), figure("work") / seconds / 1e9,
                  100 * figure("limit_s") / seconds, figure("plain_s") / seconds,
                  seconds / figure("all_threads_s"));
    }
  }

  bool failed = false;
};

}  // namespace
}  // namespace raglan::bench

int main(int argc, char** argv) try {
  using namespace raglan::bench;
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  add_dense_races();
  add_sequence_races();
  add_row_move_races();
  add_rearranging_races();
  add_id_races();
  add_axis_races();
  add_initializer_races();
  add_layer_races();
  add_transformer_races();
  RatioTable table;
  const std::size_t count = benchmark::RunSpecifiedBenchmarks(&table);
  benchmark::Shutdown();
  return count == 0 || table.failed ? 1 : 0;
} catch (const std::exception& error) {
  std::cerr << "raglan_bench: " << error.what() << '\n';
  return 1;
}
