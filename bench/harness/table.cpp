#include "bench/harness/table.h"

#include <benchmark/benchmark.h>
#include <raglan/context.h>

#include <cstdio>

namespace raglan::bench {
namespace {

/// Prints a Markdown table.
class RatioTable : public benchmark::BenchmarkReporter {
 public:
  bool ReportContext(const Context& /*context*/) override {
    std::printf("| %-64s | %10s | %8s | %12s | %8s | %8s | %d threads |\n", "Workload", "us", "ns a row",
                "GB, GFLOP /s", "of limit", "vs plain", raglan::Context::shared().threads());
    std::printf("|%s|-----------:|---------:|-------------:|---------:|---------:|----------:|\n",
                std::string(66, '-').c_str());
    return true;
  }

  void ReportRuns(const std::vector<Run>& runs) override {
    for (const Run& run : runs) {
      const char* name = run.run_name.function_name.c_str();
      if (run.counters.empty()) {
        std::printf("| %-64s | wrong answer\n", name);
        failed = true;
        continue;
      }
      const auto figure = [&](const char* key) { return run.counters.at(key).value; };
      const double seconds = figure("one_thread_s");
      std::printf("| %-64s | %10.3f | %8.2f | ", name, seconds * 1e6, seconds * 1e9 / figure("rows"));
      figure("limit_s") > 0 ? std::printf("%12.1f | %7.0f%% | ", figure("work") / seconds / 1e9,
                                          100 * figure("limit_s") / seconds)
                            : std::printf("%12s | %8s | ", "", "");
      figure("plain_s") > 0 ? std::printf("%7.2fx", figure("plain_s") / seconds) : std::printf("%8s", "");
      std::printf(" | %8.2fx |\n", seconds / figure("all_threads_s"));
    }
  }

  bool failed = false;
};

}  // namespace

int run_comparisons(int argc, char** argv) {
  benchmark::Initialize(&argc, argv);
  if (benchmark::ReportUnrecognizedArguments(argc, argv)) return 2;
  RatioTable table;
  const std::size_t count = benchmark::RunSpecifiedBenchmarks(&table);
  benchmark::Shutdown();
  return count == 0 || table.failed ? 1 : 0;
}

}  // namespace raglan::bench
