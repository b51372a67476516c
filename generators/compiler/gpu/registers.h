#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Lets a thread keep values in registers across barriers. If a stage is stored in `MemoryType::Register` at
/// the level of a block, Halide gives every thread an array for the whole block. This pass shrinks that array
/// to the elements that the thread itself uses.
///
/// Every stage that uses the array must give a thread the same elements. The loops over those elements must
/// be unrolled. A load may instead depend on its innermost serial loop, if that has a constant bound, and
/// then becomes a chain of selects. The pass throws otherwise. Run it after `scalarize`.
Halide::Internal::Stmt shrink_register_arrays(const Halide::Internal::Stmt& loop);

}  // namespace raglan::gen
