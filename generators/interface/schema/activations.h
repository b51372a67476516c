// Kernels take these by number, so the shorter list is the start of the longer.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Choices activations{.type = "Activation",
                                 .values = {"identity", "relu", "sigmoid", "tanh", "gelu"}};
inline const Choices gate_activations{.type = "GateActivation",
                                      .values = {"identity", "relu", "sigmoid", "tanh"}};

}  // namespace raglan::decl
