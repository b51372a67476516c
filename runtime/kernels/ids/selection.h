#pragma once

#include <raglan/tensor.h>

#include "runtime/core/memory.h"

namespace raglan {

enum class Repeats : std::uint8_t { kept, merged };

/// The rows of a column of ids that remain after optionally merging runs of equal ids, and then dropping the
/// ids in `tokens`. On a GPU, the constructor waits for the ids.
class Selection {
 public:
  Selection(const Context& context, const Tensor& ids, IntList tokens, Repeats repeats = Repeats::kept);

  /// The spec of the ids that remain.
  [[nodiscard]] const TensorSpec& spec() const { return spec_; }

  /// Gathers the remaining rows from `x`, which is any tensor with a row for each id.
  void gather(const Context& context, const Tensor& x, const Tensor& out) const;

 private:
  TensorSpec spec_;
  Scratch<std::int32_t> rows_;  // On the host.
};

/// Plans an operator whose only output is the ids that remain.
template <class Plan>
Plan plan_selection(const Context& context, const Tensor& ids, IntList tokens,
                    Repeats repeats = Repeats::kept) {
  const auto selection = std::make_shared<const Selection>(context, ids, tokens, repeats);
  return {.out = selection->spec(),
          .write = [selection, &context, &ids](const Tensor& out) { selection->gather(context, ids, out); }};
}

}  // namespace raglan
