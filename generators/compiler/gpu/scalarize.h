#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Turns vector arithmetic into scalar arithmetic for each lane. A GPU has wide loads and stores but no
/// vector arithmetic, and Halide's OpenCL vectors have bugs.
///
/// A dense vector of a tensor is still loaded and stored in pieces of up to 16 bytes, so the schedule must
/// make sure that it is aligned to its size. Throws on masked accesses and on shuffles.
Halide::Internal::Stmt scalarize(const Halide::Internal::Stmt& loop);

}  // namespace raglan::gen
