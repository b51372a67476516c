#include "generators/kernels/norm/standardize.h"
#include "generators/ops/normalize/layer_norm.op.h"

namespace raglan::gen {

std::vector<Kernel> kernels() { return standardizing_kernels(decl::layer_norm, Mean::subtracted); }

}  // namespace raglan::gen
