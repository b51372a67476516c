#pragma once

#include <raglan/tensor.h>

#include "runtime/core/memory.h"

namespace raglan {

enum class Repeats : std::uint8_t { kept, merged };

/// The rows of a column of ids that stay, once runs of one id are perhaps merged and then `tokens` are
/// dropped. On a GPU, making one waits for the ids.
class Selection {
 public:
  Selection(const Context& context, const Tensor& ids, IntList tokens, Repeats repeats = Repeats::kept);

  /// That of the ids that stay.
  [[nodiscard]] const TensorSpec& spec() const { return spec_; }

  /// Takes those rows from any tensor that has a row for each id.
  void gather(const Context& context, const Tensor& x, const Tensor& out) const;

 private:
  TensorSpec spec_;
  Scratch<std::int32_t> rows_;  // On the host.
};

/// The plan of an operator whose one output is the ids that stay.
template <class Plan>
Plan plan_selection(const Context& context, const Tensor& ids, IntList tokens,
                    Repeats repeats = Repeats::kept) {
  const auto selection = std::make_shared<const Selection>(context, ids, tokens, repeats);
  return {.out = selection->spec(),
          .write = [selection, &context, &ids](const Tensor& out) { selection->gather(context, ids, out); }};
}

}  // namespace raglan
