// The lower precisions as plain loops.
#pragma once

#include <vector>

namespace raglan::test {

using Floats = std::vector<float>;
/// The rows of x, or the columns of the weights.
using Matrix = std::vector<Floats>;

/// Returns x weights + bias in `int8`, with the very bits that the kernels must give.
Floats int8_product(const Matrix& x, const Matrix& weights, const Floats& bias);

/// Rounds each element to `bfloat16`, and returns x weights + bias with no further error.
Floats bfloat16_product(Matrix x, Matrix weights, const Floats& bias);

/// Returns the row that the quantizer's rotation turns into a multiple of `rotated`.
Floats unrotated(Floats rotated);

}  // namespace raglan::test
