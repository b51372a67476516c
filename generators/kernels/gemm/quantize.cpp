// Quantizes a row of the input, or a column of the weights, to 8 bits with no calibration.
//
// A few large elements would leave the others with almost no bits. So each block of 128 is first rotated by a
// Hadamard matrix, which spreads them over the block. Both operands get the same rotation, which leaves their
// dot product unchanged. The row is then scaled by its own peak. Before all this, each element is multiplied
// by a factor, which runtime/kernels/gemm/low_precision/int8.cpp explains.
#include <cmath>

#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/gemm/constants.h"
#include "generators/kernels/gemm/row_converter.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;

/// A block is held in vectors of this many lanes.
constexpr int lanes = 16;
constexpr int vectors = int8_k_multiple / lanes;

/// Without VNNI, x86 adds four products of an input element and a weight of up to 255 in an `int16`. So the
/// positive elements among the four must sum to at most 128, and the negative ones to at least -128. Rounding
/// can add 2, so the limit before rounding is just under 127. Every CPU uses this limit, so that all give the
/// same result.
constexpr float max_input_total = 126.9F;
constexpr float max_weight = 127;

class QuantizeRow : public RowConverter<QuantizeRow> {
 public:
  using RowConverter::RowConverter;

  void generate() {
    rotate();
    // The peak is compared as an integer, so that a NaN is the largest.
    const RDom blocks(0, x.width() / int8_k_multiple, "blocks");
    const RDom each_lane(0, lanes, "each_lane");
    s_.peaks(s_.lane) = bits(0.0F);
    s_.peaks(s_.lane) = max(s_.peaks(s_.lane), is_input ? peak_of_totals(blocks) : peak_of_elements(blocks));
    s_.peak() = bits(0.0F);
    s_.peak() = max(s_.peak(), s_.peaks(each_lane));

    const float limit = is_input ? 2 * max_input_total : max_weight;
    const Expr divisor = reinterpret<float>(max(s_.peak(), bits(0x1p-119F)));
    s_.factor() = limit / divisor;
    pack();

    // The scale also undoes the gain of the rotation. A row with an infinity gets NaN, as a row with a NaN
    // does.
    const float gain = int8_headroom * std::sqrt(float{int8_k_multiple});
    const Expr scale = select(s_.peak() >= bits(Float(32).max()), Expr(0x7fc00000U), s_.peak() == 0,
                              bits(0.0F), bits(divisor * (1 / (limit * gain))));
    define_header(scale, is_input ? total_of_elements() : 0);
    s_.words = words;
    s_.header = header;
    apply_schedule(s_);
  }

 private:
  static Expr bits(const Expr& number) { return reinterpret<std::uint32_t>(number); }

  [[nodiscard]] Expr rotated(const Expr& vector, const Expr& block) const {
    return s_.rotation.back()(s_.lane, vector, block);
  }

  void rotate() {
    const auto [lane, vector, block] = std::tuple(s_.lane, s_.vector, s_.block);
    const auto add_stage = [&, at = std::vector<Var>{lane, vector, block}](const Expr& value) {
      s_.rotation.emplace_back("rotation")(at) = value;
    };
    const Expr k = (block * vectors + vector) * lanes + lane;
    add_stage(reinterpret<float>(x(k)) * factors(k));

    // These are the butterflies of the fast Walsh-Hadamard transform. One within a vector is a shuffle and a
    // multiply-add by 1 or -1, which is rounded in the same way whether or not it is fused.
    for (int distance = 1; distance < lanes; distance *= 2) {
      const Func f = s_.rotation.back();
      // These are tables, because Halide cannot bound `lane ^ distance`, and would compute the odd and the
      // even lanes separately if it saw `lane & 1`.
      std::vector<Expr> partners(lanes);
      std::vector<Expr> signs(lanes);
      for (int i = 0; i < lanes; ++i) {
        partners[i] = i ^ distance;
        signs[i] = (i & distance) == 0 ? 1.0F : -1.0F;
      }
      add_stage(
          multiply_add(f(lane, vector, block), mux(lane, signs), f(mux(lane, partners), vector, block)));
    }
    s_.stages_within_vectors = s_.rotation.size();
    for (int distance = 1; distance < vectors; distance *= 2) {
      const Expr first = vector / (2 * distance) * (2 * distance) + vector % distance;
      const Expr a = rotated(first, block);
      const Expr b = rotated(first + distance, block);
      add_stage(select(vector / distance % 2 == 0, a + b, a - b));
    }
  }

  [[nodiscard]] Expr peak_of_elements(const Expr& block) const {
    Expr peak = bits(abs(rotated(0, block)));
    for (int vector = 1; vector < vectors; ++vector) peak = max(peak, bits(abs(rotated(vector, block))));
    return peak;
  }

  /// Returns twice the largest total of one sign, among the elements that share an `int16`.
  [[nodiscard]] Expr peak_of_totals(const Expr& block) const {
    const auto twice_total = [&](int byte) {
      const auto [a, b, c, d] = std::tuple(rotated(byte, block), rotated(byte + 1, block),
                                           rotated(byte + 4, block), rotated(byte + 5, block));
      return bits((abs(a) + abs(b)) + (abs(c) + abs(d)) + abs((a + b) + (c + d)));
    };
    return max(twice_total(0), twice_total(2));
  }

  /// Each lane of a block gives two neighbouring words, from vectors 0 to 3 and 4 to 7. The elements of K may
  /// be stored in any order, as long as both operands use the same order.
  void pack() {
    const Var index("index");
    Expr word = Expr(0U);
    for (int byte = 0; byte < 4; ++byte) {
      const Expr element = s_.rotation.back()(index / 2 % lanes, index % 2 * 4 + byte, index / (2 * lanes));
      // Adding 2^23 rounds to a whole number, and leaves that in the low bits.
      word = word ^ (bits(element * s_.factor() + (0x1p23F + 128)) << 8 * byte);
    }
    const bool is_unsigned = !is_input && get_target().arch == Target::X86;
    words(index) = word ^ (bits(0x1p23F) ^ Expr(is_unsigned ? 0U : 0x80808080U));
    words.dim(0).set_extent(x.width() / int8_k_multiple * (2 * lanes));
  }

  Expr total_of_elements() {
    // With 128 added, the bytes are summed in two 16-bit fields of each lane.
    static_assert(low_precision_k_block / lanes / 2 * 255 < 1 << 16);
    const RDom steps(0, words.width() / lanes, "steps");
    const RDom each_lane(0, lanes, "each_lane");
    const Expr word = words(steps * lanes + s_.lane) ^ Expr(0x80808080U);
    s_.totals(s_.lane) = Expr(0U);
    s_.totals(s_.lane) += (word & 0x00ff00ff) + ((word >> 8) & 0x00ff00ff);
    s_.total() = Expr(0U);
    s_.total() += (s_.totals(each_lane) & 0xffff) + (s_.totals(each_lane) >> 16);
    return cast<int>(s_.total()) - 128 * x.width();
  }

  schedules::QuantizerStages s_{
      .lanes = lanes, .vectors = vectors, .max_blocks = low_precision_k_block / int8_k_multiple};
};

/// Adds each element's share of its column's sum of squares to `shares`. A column of zeros, or one with a NaN
/// or an infinity, adds nothing.
class AddSharesOfSquares : public KernelGenerator<AddSharesOfSquares> {
 public:
  Input<Buffer<float, 1>> column{"column"};  // Its length is a multiple of `int8_k_multiple`.
  Output<Buffer<double, 1>> shares{"shares"};

  void generate() {
    const Var k("k");
    const auto square = [&](const Expr& at) { return cast<double>(column(at)) * cast<double>(column(at)); };
    const RDom r(0, lanes, 0, column.width() / lanes, "r");
    Func by_lane("by_lane");
    by_lane(k) = Expr(0.0);
    by_lane(r.x) += square(r.y * lanes + r.x);
    const RDom each_lane(0, lanes, "each_lane");
    Func total("total");
    total() = Expr(0.0);
    total() += by_lane(each_lane);

    const Expr at = r.y * lanes + r.x;
    const Expr share = square(at) * (1 / total());
    shares(k) = Halide::undef<double>();
    shares(at) += select(share > 0, share, Expr(0.0));
    start_at_zero(column, shares);
    apply_schedule(schedules::SharesStages{by_lane, total, shares, r});
  }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel shares{"add_shares_of_squares"};
  shares.add<AddSharesOfSquares>();
  return {QuantizeRow::kernel(DType::int8, "quantize_row"), shares};
}

}  // namespace raglan::gen
