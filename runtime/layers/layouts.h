// Reads a recurrent layer's weights as each library lays them out.
#pragma once

#include <raglan/layers.h>

#include "generators/kernels/rnn/variants.h"
#include "runtime/kernels/rnn/stack.h"

namespace raglan::recurrent {

struct Loaded {
  RnnConfig config;
  std::vector<GivenWeights> passes{};
  TensorList memory{};  ///< Owns the memory that `passes` points into.
};

/// `family` is `Cell::lstm`, `Cell::gru` or `Cell::plain`.
Loaded load(const Context& context, Cell family, const NamedTensors& weights,
            const RecurrentOptions& options);
Loaded load(const Context& context, Cell family, const TensorList& weights, const RecurrentOptions& options);

}  // namespace raglan::recurrent
