#pragma once

namespace raglan::bench {

/// Runs the comparisons that Google Benchmark's flags select, prints their table, and returns the exit
/// status.
int run_comparisons(int argc, char** argv);

}  // namespace raglan::bench
