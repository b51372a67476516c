// A comparison times Raglan on one thread, Raglan on all threads, a baseline and the machine's limit. They
// take turns on the same memory, each keeps its best time, and the table gives the ratios.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "bench/harness/data.h"

namespace raglan::bench {

/// How the limit is measured. It runs over the workload's own memory, so it meets the same caches.
enum class Limit {
  read,        ///< It reads the inputs and the result.
  copy,        ///< It copies the first input to the result, and reads the other inputs.
  fill,        ///< It writes the result.
  arithmetic,  ///< It does `multiply_adds` multiply-adds, in registers.
  none,        ///< No limit is measured, because the call's cost does not follow its input's size.
};

/// What Raglan is compared with. If it has no loop, Raglan is compared with the limit alone.
struct Baseline {
  Limit limit = Limit::copy;
  TensorList inputs{};  ///< What the limit reads. By default this is a tensor of the result's size.
  std::int64_t multiply_adds = 0;
  int outputs = 1;  ///< How many of the operator's outputs the loop writes, end to end.
  std::function<void(float* out)> loop{};
  std::function<void(std::int64_t* out)>
      id_loop{};  ///< This takes the place of `loop` for an `int64` result.

  [[nodiscard]] bool has_loop() const { return loop || id_loop; }
};

struct Comparison {
  std::function<Status(const Context&)> raglan;
  Baseline baseline;
  Tensor result;  ///< Raglan and the loop both write here. Their answers must agree before anything is timed.
  std::int64_t rows;
};

/// `make` runs only if the filter selects the name, and its data is freed afterwards.
void add_comparison(const std::string& name, std::function<Comparison()> make);

}  // namespace raglan::bench
