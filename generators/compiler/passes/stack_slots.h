// Halide gives a stack allocation the slot of any earlier one that is large enough, so the specializations of
// a stage share the slot of the widest. LLVM keeps that slot in wide registers. A narrow specialization then
// inserts its accumulator into one of them, and extracts it again, in every step of its loop.
#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Gives each small stack allocation its own slot, by making it last for the whole of `code`.
Halide::Internal::Stmt with_own_stack_slots(const Halide::Internal::Stmt& code);

}  // namespace raglan::gen
