#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Gives the stage's last split the tail strategy `ShiftInwards`, so that its last iteration overlaps the one
/// before. Halide refuses that strategy for an update, because it cannot tell whether an update is safe to
/// repeat. The caller must know that it is.
///
/// Throws unless the last split has the tail strategy `GuardWithIf`, and `outer` as its outer loop.
void shift_last_split_inwards(Halide::Stage& stage, const Halide::Var& outer);

}  // namespace raglan::gen
