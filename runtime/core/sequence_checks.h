// The checks that keep one sequence's rows from being combined with another's.
#pragma once

#include <raglan/tensor.h>

#include <string_view>

#include "runtime/core/internal_api.h"

namespace raglan {

/// For two inputs that are paired row by row. If both have a LoD, their last levels must be equal.
RAGLAN_INTERNAL_API void check_same_sequences(std::string_view name, const Lod& lod,
                                              std::string_view other_name, const Lod& other_lod);

/// For two inputs that are paired sequence by sequence.
void check_as_many_sequences(std::string_view name, const Lod& lod, std::string_view other_name,
                             const Lod& other_lod);

/// For operators that work along the last dimension. At rank 1 that is the dimension which the LoD splits, so
/// the work would run across all the sequences. `advice` says what to call instead.
void check_last_axis_is_dense(const Tensor& x, std::string_view advice);

/// Refuses a negative axis that reaches the dimension which the LoD splits. In a padded batch or a jagged
/// tensor that axis runs along each sequence, which is what `sequence_op` does.
void check_negative_axis_is_dense(const Tensor& x, std::int64_t axis, std::string_view sequence_op);

}  // namespace raglan
