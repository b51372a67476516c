#pragma once

#include "runtime/core/memory.h"
#include "runtime/kernels/gemm/tiled_gemm.h"

namespace raglan::gradients {

/// The right operand of many GEMMs, which is packed once.
class PackedMatrix {
 public:
  PackedMatrix(const Context& context, const Tensor& matrix);

  void multiply(Rows x, Rows out, const std::optional<Tensor>& bias = {});

 private:
  void multiply_few_rows(Rows x, Rows out, const std::byte* bias);

  const Context& context_;
  Block memory_;
  Matrix packed_;
  TiledGemm tiles_;
};

}  // namespace raglan::gradients
