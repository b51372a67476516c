// A workload is a race: Raglan on one thread and on all, a plain loop, and the machine's limit, taking turns
// on the same input. Each keeps its best time, and the table gives ratios.
#pragma once

#include <cstdint>
#include <functional>
#include <string>

#include "bench/data.h"

namespace raglan::bench {

/// What the limit is measured by. It runs over the workload's own memory, and so meets the same caches.
enum class Limit {
  read,        ///< Reading the inputs and the result.
  copy,        ///< Filling the result from the first input, and reading the others.
  fill,        ///< Writing the result.
  arithmetic,  ///< As many multiply-adds, in registers.
};

struct Race {
  TensorList inputs;
  Tensor result;  ///< Both write here. Their answers must agree before anything is timed.
  std::int64_t rows;
  Limit limit = Limit::copy;
  std::int64_t multiply_adds = 0;
  std::function<Status(Tensor& out, const Context&)> raglan{};
  std::function<void(float* out)> plain{};
  std::function<void(std::int64_t* out)> plain_ids{};  ///< In place of that, for a result of `int64`.
};

/// `make` runs only if the workload is selected, and its data is freed afterwards.
void add_race(const std::string& name, std::function<Race()> make);

void add_dense_races();
void add_sequence_races();
void add_row_move_races();
void add_rearranging_races();
void add_id_races();
void add_axis_races();
void add_initializer_races();
void add_layer_races();
void add_transformer_races();

}  // namespace raglan::bench
