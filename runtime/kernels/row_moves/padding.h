// Converts between a ragged batch (`rows`) and a padded batch (`steps`), which has the same number of rows
// for every sequence.
#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// `padding` is contiguous, and is one element or one row. The default is 0.
void pad_rows(const Context& context, Rows rows, const LodLevel& sequences,
              const std::optional<Tensor>& padding, Rows steps);

void unpad_rows(const Context& context, Rows steps, const LodLevel& sequences, Rows rows);

}  // namespace raglan
