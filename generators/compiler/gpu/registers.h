#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Lets a thread keep values in registers across barriers. If a stage is stored in `MemoryType::Register` at
/// the level of a block, Halide gives every thread an array for the whole block. This pass shrinks that array
/// to the elements that the thread itself uses.
///
/// Every stage that uses the array must give a thread the same elements. The loops over them must be
/// unrolled, except that a load may be in one short loop, and then selects among the registers. The pass
/// throws otherwise. Run it after `scalarize`.
Halide::Internal::Stmt with_own_registers(const Halide::Internal::Stmt& loop);

}  // namespace raglan::gen
