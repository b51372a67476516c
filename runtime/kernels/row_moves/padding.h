// Between sequences that lie end to end, and the steps of a padded batch, which has as many for each.
#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// `padding` is contiguous, and is one element or one row. Without it the padding is 0.
void pad_rows(const Context& context, Rows rows, const LodLevel& sequences,
              const std::optional<Tensor>& padding, Rows steps);

void unpad_rows(const Context& context, Rows steps, const LodLevel& sequences, Rows rows);

}  // namespace raglan
