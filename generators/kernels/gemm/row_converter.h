// The base of the kernels that make the operands of a low-precision GEMM. They have the same arguments, so
// one host class runs them all.
#pragma once

#include "generators/kernels/gemm/constants.h"
#include "generators/kernels/gemm/variants.h"
#include "generators/support/kernel.h"
#include "schedules/gemm/stages.h"

namespace raglan::gen {

/// Converts one block of one `float32` row. Its width is a multiple of the precision's `k_multiple`.
template <class Self>
class RowConverter : public KernelGenerator<Self> {
 public:
  explicit RowConverter(Operand operand) : is_input(operand == Operand::input) {}

  Halide::GeneratorInput<Halide::Buffer<std::uint32_t, 1>> x{"x"};
  Halide::GeneratorInput<Halide::Buffer<float, 1>> factors{
      "factors"};  // One for each element. Only int8 has them.
  Halide::GeneratorOutput<Halide::Buffer<std::uint32_t, 1>> words{"words"};
  Halide::GeneratorOutput<Halide::Buffer<std::uint32_t, 1>> header{"header"};

  static Kernel kernel(DType dtype, const std::string& name, const std::string& arguments_of = "") {
    Kernel convert{.name = name, .arguments_of = arguments_of};
    for (const Operand operand : {Operand::input, Operand::weights}) {
      convert.add_as<Self>({key_of(dtype), enum_key("Operand", {"input", "weights"}, operand)}, operand);
    }
    return convert;
  }

 protected:
  void define_header(const Halide::Expr& scale_bits, const Halide::Expr& total) {
    const Halide::Var word("word");
    header(word) = select(word == header_scale, scale_bits, Halide::cast<std::uint32_t>(total));
    header.dim(0).set_bounds(0, header_words);
    start_at_zero(x, factors, words);
  }

  const bool is_input;
};

}  // namespace raglan::gen
