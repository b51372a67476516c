#include <iostream>

#include "bench/harness/table.h"
#include "bench/workloads/workloads.h"

int main(int argc, char** argv) try {
  raglan::bench::add_declared_workloads();
  raglan::bench::add_other_workloads();
  return raglan::bench::run_comparisons(argc, argv);
} catch (const std::exception& error) {
  std::cerr << "raglan_bench: " << error.what() << '\n';
  return 1;
}
