// Layers as plain loops in `float64`, and weights to try them with.
#pragma once

#include "tests/support/expect.h"
#include "tests/support/random.h"

namespace raglan::test {

using Doubles = std::vector<double>;

inline const std::array<std::string, 6> activation_names{"identity", "relu", "sigmoid",
                                                         "tanh",     "gelu", "silu"};
double activated(const std::string& activation, double x);

/// Returns random weights that are small enough for a dot product of `terms` terms to stay near 1.
Array weights_for(Random& random, const Ints& shape, std::int64_t terms, DType dtype = DType::float32);

/// A call of `lstm`, `gru` or `rnn`.
struct Stacked {
  std::string op;
  std::int64_t input = 3, hidden = 5;
  std::int64_t layers = 1;
  bool bidirectional = false;
  bool bias = true;
  std::int64_t projection = 0;
  bool linear_before_reset = true;
  std::string nonlinearity = "tanh";

  [[nodiscard]] std::int64_t gates() const { return op == "lstm" ? 4 : op == "gru" ? 3 : 1; }
  [[nodiscard]] std::int64_t directions() const { return bidirectional ? 2 : 1; }
  [[nodiscard]] std::int64_t passes() const { return layers * directions(); }
  [[nodiscard]] std::int64_t state() const { return projection > 0 ? projection : hidden; }

  Arrays random_weights(Random& random) const;
  Case random_case(Random& random, const Ints& lengths, bool has_states = true) const;
  [[nodiscard]] Arguments plain_outputs(const Case& call) const;
};

}  // namespace raglan::test
