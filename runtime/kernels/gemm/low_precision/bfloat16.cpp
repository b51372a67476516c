#include "generators/kernels/gemm/constants.h"
#include "generators/kernels/gemm/variants.h"
#include "kernels/gemm_bfloat16.h"
#include "kernels/round_to_bfloat16.h"
#include "runtime/kernels/gemm/low_precision/packed_weights.h"

namespace raglan {
namespace {

LowPrecisionFormat bfloat16_format() {
  return {.multiply = kernels::gemm_bfloat16(DType::bfloat16),
          .convert_input = kernels::round_to_bfloat16(DType::bfloat16, Operand::input),
          .convert_weights = kernels::round_to_bfloat16(DType::bfloat16, Operand::weights),
          .k_multiple = bfloat16_k_multiple,
          .input_bytes = 4,  // A CPU with no bfloat16 instructions keeps its input widened.
          .weight_bytes = 2};
}

}  // namespace

const WeightPacker& Precision::bfloat16_packer() {
  static constexpr PackerOf<bfloat16_format> packer;
  return packer;
}

}  // namespace raglan
