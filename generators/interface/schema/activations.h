// Kernels take an activation by its number, so the shorter list must be a prefix of the longer one.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Choices activations{.type = "Activation",
                                 .values = {"identity", "relu", "sigmoid", "tanh", "gelu", "silu"}};
inline const Choices gate_activations{.type = "GateActivation",
                                      .values = {"identity", "relu", "sigmoid", "tanh"}};

}  // namespace raglan::decl
