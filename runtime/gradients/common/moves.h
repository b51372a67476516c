// The backward pass of an operator that copies rows. Run on `row_numbers`, such an operator gives the
// `sources` of its result: the row of its input that each row came from.
#pragma once

#include "runtime/gradients/common/host.h"

namespace raglan::gradients {

/// A column of `int32` that counts the rows of `like` from 0, with its LoD.
inline Tensor row_numbers(const Context& context, const Tensor& like) {
  return with_lod(counted(context, like.shape()[0]), like.lod());
}

/// Returns `rows` rows, of which row `sources[r]` is row r of `g`, and the others are zeros. The sources must
/// be valid and distinct.
Tensor moved_back(const Context& context, const Tensor& g, const Tensor& sources, std::int64_t rows);

/// The same for sources that may repeat, whose gradients are summed. One that is out of range is refused.
Tensor summed_back(const Context& context, const Tensor& g, const Tensor& sources, std::int64_t rows);

/// The backward pass of `sequence_gather`, for an input like `x`.
Tensor gathered_back(const Context& context, const Tensor& g, const Tensor& x, const Tensor& index);

}  // namespace raglan::gradients
