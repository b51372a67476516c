#pragma once

#include "bench/harness/data.h"

namespace raglan::bench {

struct Workload {
  std::string op;  ///< The name that bench/gpu/pytorch.py knows it by.
  std::string label;
  std::function<TensorList()> inputs;  ///< Makes the inputs, on the host.
  std::function<TensorSpec(const TensorList&)> result;
  std::function<Status(Tensor& out, const TensorList&, const Context&)> call;
  bool at_memory_limit = false;  ///< Its target is 80% of a copy's bandwidth.

  [[nodiscard]] std::string name() const { return op + ", " + label; }

  /// The bytes that are moved if each input is read once and the result is written once.
  static std::int64_t bytes(const TensorList& inputs, const Tensor& out) {
    std::int64_t total = bytes_in(out);
    for (const Tensor& input : inputs) total += bytes_in(input);
    return total;
  }
};

/// The large workloads are several times the size of any GPU's cache.
std::vector<Workload> gpu_workloads(int shrink);

}  // namespace raglan::bench
