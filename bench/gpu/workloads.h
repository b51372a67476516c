#pragma once

#include "bench/data.h"

namespace raglan::bench {

struct Workload {
  std::string op;  ///< As bench/gpu/pytorch.py knows it.
  std::string label;
  std::function<TensorList()> inputs;  ///< On the host.
  std::function<TensorSpec(const TensorList&)> result;
  std::function<Status(Tensor& out, const TensorList&, const Context&)> call;
  bool at_memory_limit = false;  ///< Its target is 80% of a copy's bandwidth.

  /// Each input read once, and the result written once.
  static std::int64_t bytes(const TensorList& inputs, const Tensor& out) {
    std::int64_t total = bytes_in(out);
    for (const Tensor& input : inputs) total += bytes_in(input);
    return total;
  }
};

/// The large ones are several times the size of any GPU's cache.
std::vector<Workload> gpu_workloads(int shrink);

}  // namespace raglan::bench
