// The backward pass of an operator that copies rows. Running such an operator on `row_numbers` gives
// `sources`: for each output row, the input row that it was copied from.
#pragma once

#include "runtime/gradients/common/host.h"

namespace raglan::gradients {

/// A column of `int32` that counts the rows of `like` from 0, with its LoD.
inline Tensor row_numbers(const Context& context, const Tensor& like) {
  return with_lod(arange(context, like.shape()[0]), like.lod());
}

/// Returns `rows` rows, of which row `sources[r]` is row r of `g`, and the others are zeros. The sources must
/// be valid and distinct.
Tensor scatter_to_sources(const Context& context, const Tensor& g, const Tensor& sources, std::int64_t rows);

/// The same for sources that may repeat, whose gradients are summed. One that is out of range is refused.
Tensor scatter_add_to_sources(const Context& context, const Tensor& g, const Tensor& sources,
                              std::int64_t rows);

/// The backward pass of `sequence_gather`, for an input like `x`.
Tensor sequence_gather_grad(const Context& context, const Tensor& g, const Tensor& x, const Tensor& index);

}  // namespace raglan::gradients
