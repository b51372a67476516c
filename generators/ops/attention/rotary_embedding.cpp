#include "generators/ops/attention/rotary_embedding.op.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/rotary/stages.h"

namespace raglan::gen {
namespace {

class Rotate : public KernelGenerator<Rotate> {
 public:
  Rotate(DType dtype, bool is_interleaved) : dtype_(dtype), is_interleaved_(is_interleaved) {}

  Input<Buffer<void, 3>> x{"x"};              // (feature, head, row)
  Input<Buffer<void, 2>> cosines{"cosines"};  // (pair, position), as is `sines`.
  Input<Buffer<void, 2>> sines{"sines"};
  Input<Buffer<int, 2>> positions{"positions"};  // (0, row)
  Output<Buffer<void, 3>> out{"out"};

  void configure() {
    [&](auto&... buffers) { (buffers.set_type(word_type(dtype_)), ...); }(x, cosines, sines, out);
  }

  void generate() {
    const Var head("head");
    const Var row("row");
    const RDom r(0, 2, 0, cosines.width(), "r");
    const auto feature = [&](const Expr& side) {
      return is_interleaved_ ? 2 * r.y + side : side * cosines.width() + r.y;
    };
    const auto angle = [&](const auto& table) {
      return decode(dtype_, table(r.y, inside(table, 1, positions(0, row))));
    };
    const Expr a = decode(dtype_, x(feature(0), head, row));
    const Expr b = decode(dtype_, x(feature(1), head, row));
    out(Var(), head, row) = Halide::undef(word_type(dtype_));
    out(feature(r.x), head, row) = encode(dtype_, select(r.x == 0, a * angle(cosines) - b * angle(sines),
                                                         b * angle(cosines) + a * angle(sines)));

    start_at_zero(x, cosines, sines, positions, out);
    apply_schedule(schedules::RotaryStages{out, r.x, r.y, head, row, compute_type(dtype_)});
  }

 private:
  DType dtype_;
  bool is_interleaved_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel halves{decl::rotary_embedding.name};
  Kernel neighbours{.name = halves.name + "_interleaved", .arguments_of = halves.name};
  for (const DType dtype : decl::floats) {
    halves.add_as<Rotate>({key_of(dtype)}, dtype, false);
    neighbours.add_as<Rotate>({key_of(dtype)}, dtype, true);
  }
  return {halves, neighbours};
}

}  // namespace raglan::gen
