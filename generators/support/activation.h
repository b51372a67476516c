// Activations that the host selects at run time. `which` is the number of a `raglan::Activation`. If a
// schedule specializes on it, the code for the other activations is dropped.
#pragma once

#include <Halide.h>

#include <string>

#include "generators/support/maths.h"

namespace raglan::gen {

Halide::Expr is_activation(const Halide::Expr& which, const std::string& name);

/// These two apply a `raglan::GateActivation`, which is numbered like `raglan::Activation`.
Halide::Expr activate_gate(const Halide::Expr& which, const Halide::Expr& x);
maths::Ratio gate_ratio(const Halide::Expr& which, const Halide::Expr& x);
/// Applies any activation.
Halide::Expr activate(const Halide::Expr& which, const Halide::Expr& x);

/// Applies `identity` or `relu`, in one instruction.
Halide::Expr rectify(const Halide::Expr& which, const Halide::Expr& x);

}  // namespace raglan::gen
