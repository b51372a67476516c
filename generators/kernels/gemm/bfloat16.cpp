// The `bfloat16` GEMM microkernel, and the kernel that rounds its operands. They are built for the same
// instruction sets, because the form of the input depends on the CPU.
#include "generators/kernels/gemm/constants.h"
#include "generators/kernels/gemm/low_precision.h"
#include "generators/kernels/gemm/row_converter.h"
#include "generators/support/storage.h"

namespace raglan::gen {
namespace {

/// A word holds two elements. On a CPU with no `bfloat16` instructions, each element of the input has a word
/// of its own instead, as a `float32`, so that the microkernel has to widen only the weights.
class RoundToBfloat16 : public RowConverter<RoundToBfloat16> {
 public:
  using RowConverter::RowConverter;

  void generate() {
    // The elements of K may be stored in any order, as long as both operands use the same order. Pairing
    // elements that are a vector apart needs no shuffle.
    constexpr int pairs = bfloat16_k_multiple / 2;
    const bool is_widened = is_input && !multiplies_bfloat16(extension());
    const int words_per_pair = is_widened ? 2 : 1;
    const Halide::RDom r(0, words_per_pair, 0, pairs, 0, x.width() / bfloat16_k_multiple, "r");
    const auto rounded = [&](const Expr& half) {
      const Expr element = reinterpret<float>(x((2 * r.z + half) * pairs + r.y));
      return cast<std::uint32_t>(encode(DType::bfloat16, element));
    };
    words(Var()) = Halide::undef<std::uint32_t>();
    words((r.z * pairs + r.y) * words_per_pair + r.x) =
        is_widened ? rounded(r.x) << 16 : rounded(0) | rounded(1) << 16;
    define_header(reinterpret<std::uint32_t>(Expr(1.0F)), 0);
    apply_schedule(schedules::RoundingStages{words, r});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel multiply{.name = "gemm_bfloat16", .arguments_of = "gemm_int8"};
  multiply.add<LowPrecisionMicrokernel>(DType::bfloat16);
  return {multiply, RoundToBfloat16::kernel(DType::bfloat16, "round_to_bfloat16", "quantize_row")};
}

}  // namespace raglan::gen
