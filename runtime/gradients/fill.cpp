#include "host/fill_gradients.h"

namespace raglan::gradients {

// These operators read only the shape of `x`, so its gradient is zeros.

void backward(const Context& /*context*/, const ops::FillArgs& /*args*/, FillPass& /*pass*/) {}

void backward(const Context& /*context*/, const ops::FillConstantBatchSizeLikeArgs& /*args*/,
              FillConstantBatchSizeLikePass& /*pass*/) {}

}  // namespace raglan::gradients
