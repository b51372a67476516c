// The emitter writes these initializers' structs, their help, and what reads and prints their specs.
#pragma once

#include "generators/ops/init/composite_initializers.h"
#include "generators/ops/init/fixed_initializers.h"
#include "generators/ops/init/random_initializers.h"

namespace raglan::decl {

inline const std::vector<Initializer> initializers{
    init::zero,      init::one,        init::constant,   init::bilinear,
    init::lstm_bias, init::uniform,    init::normal,     init::truncated_normal,
    init::xavier,    init::msra_prelu, init::orthogonal, init::mixed,
    init::load,      init::fused_rnn};

}  // namespace raglan::decl
