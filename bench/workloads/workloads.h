#pragma once

#include "bench/harness/comparison.h"
#include "tests/samples/sample.h"

namespace raglan::bench {

/// Adds a comparison for each workload of each operator.
void add_declared_workloads();
/// Adds the comparisons that an operator's declaration cannot describe.
void add_other_workloads();

/// Makes a call through the typed interface, with the inputs and the outputs in `call`.
using TypedCall = std::function<std::function<Status(const Context&)>(registry::Call& call)>;

/// Compares `op` on the workload with its baseline. Raglan is called through the registry, unless `typed` is
/// given.
void add_workload(const std::string& title, const decl::Op& op, const decl::Workload& workload,
                  const TypedCall& typed = {});

}  // namespace raglan::bench
