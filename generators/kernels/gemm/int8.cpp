// The `int8` GEMM microkernel. Its quantizer is in quantize.cpp, which needs fewer instruction sets.
#include "generators/kernels/gemm/low_precision.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel multiply{"gemm_int8"};
  multiply.add<LowPrecisionMicrokernel>(DType::int8);
  return {multiply};
}

}  // namespace raglan::gen
