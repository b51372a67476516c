// An activation that the host picks. `which` is the number of a `raglan::Activation`; where a schedule
// specializes on it, the others' code goes.
#pragma once

#include <Halide.h>

#include <string>

#include "generators/support/maths.h"

namespace raglan::gen {

Halide::Expr is_activation(const Halide::Expr& which, const std::string& name);

/// Any of a `raglan::GateActivation`, whose numbers are the same.
Halide::Expr activate_gate(const Halide::Expr& which, const Halide::Expr& x);
maths::Ratio gate_ratio(const Halide::Expr& which, const Halide::Expr& x);
Halide::Expr activate(const Halide::Expr& which, const Halide::Expr& x);

/// The same in one instruction, for `identity` and `relu` only.
Halide::Expr rectify(const Halide::Expr& which, const Halide::Expr& x);

}  // namespace raglan::gen
