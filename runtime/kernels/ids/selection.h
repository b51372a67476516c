#pragma once

#include <raglan/tensor.h>

#include "runtime/core/memory.h"

namespace raglan {

enum class Repeats : std::uint8_t { kept, merged };

/// Some of the rows of a batch, in their order. On a GPU, the constructors wait for their input.
class Selection {
 public:
  /// The rows of `x` where the column `mask` is true.
  Selection(const Context& context, const Tensor& x, const Tensor& mask);
  /// The rows of a column of ids that remain after optionally merging runs of equal ids, and then dropping
  /// the ids in `tokens`.
  Selection(const Context& context, const Tensor& ids, IntList tokens, Repeats repeats);

  /// The spec of the rows that remain.
  [[nodiscard]] const TensorSpec& spec() const { return spec_; }

  /// Gathers the remaining rows from `x`, which is any tensor with as many rows as the batch.
  void gather(const Context& context, const Tensor& x, const Tensor& out) const;

 private:
  Selection(const Context& host, TensorSpec whole);
  /// `mask` is on the host, and has a byte for each row.
  void select(const Context& host, const std::uint8_t* mask);
  /// Writes `value_of(row)` for each remaining row to `out`, which is on the host.
  template <class T>
  void compact(const Context& host, T* out, const auto& value_of) const;

  TensorSpec spec_;
  // On the host: a bit for each row, and how many are set before each word.
  Scratch<std::uint64_t> words_;
  Scratch<std::int32_t> kept_before_;
};

/// Plans an operator whose only output is the rows of `x` that remain. `more` are the `Selection`'s
/// arguments.
template <class Plan>
Plan plan_selection(const Context& context, const Tensor& x, const auto&... more) {
  const auto selection = std::make_shared<const Selection>(context, x, more...);
  return {.out = selection->spec(),
          .write = [selection, &context, &x](const Tensor& out) { selection->gather(context, x, out); }};
}

}  // namespace raglan
