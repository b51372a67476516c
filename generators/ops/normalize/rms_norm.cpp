#include "generators/kernels/norm/standardize.h"
#include "generators/ops/normalize/rms_norm.op.h"

namespace raglan::gen {

std::vector<Kernel> kernels() { return standardizing_kernels(decl::rms_norm, Mean::kept); }

}  // namespace raglan::gen
