#pragma once

#include <Halide.h>

namespace raglan::gen {

/// A GPU has wide loads and stores, but no vector arithmetic, and Halide's OpenCL vectors have faults. This
/// gives each lane its own arithmetic. A dense vector of a tensor is then moved in pieces of up to 16 bytes,
/// so the schedule must have made sure that it is aligned to its size.
Halide::Internal::Stmt scalarize(const Halide::Internal::Stmt& loop);

}  // namespace raglan::gen
