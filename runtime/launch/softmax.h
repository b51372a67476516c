#pragma once

#include "runtime/core/lod_levels.h"
#include "runtime/launch/constants.h"
#include "runtime/launch/rows.h"

namespace raglan {

/// The softmax down each column of each sequence.
void weigh_rows(const Context& context, Weighing weighing, Rows x, const LodLevel& sequences, Rows out);

}  // namespace raglan
