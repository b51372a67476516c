#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Makes failed assertions call `raglankernel_check_failed` in place of Halide's error functions, so that a
/// checked kernel needs no Halide runtime either. Throws if the module's target keeps assertions but the pass
/// finds none.
void redirect_failed_assertions(Halide::Module& module);

}  // namespace raglan::gen
