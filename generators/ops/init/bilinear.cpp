#include "generators/interface/schema/dtypes.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/elementwise/stages.h"

namespace raglan::gen {
namespace {

/// The product of two triangle functions. Each is 1 at its centre, and falls to 0 at the distance `reach`
/// from there.
class Bilinear : public KernelGenerator<Bilinear> {
 public:
  explicit Bilinear(DType dtype) : dtype_(dtype) {}

  Input<double> x_centre{"x_centre"};
  Input<double> x_radius{"x_radius"};
  Input<double> y_centre{"y_centre"};
  Input<double> y_radius{"y_radius"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() { out.set_type(word_type(dtype_)); }

  void generate() {
    const Var x("x");
    const Var y("y");
    const auto tent = [](const Expr& i, const Expr& centre, const Expr& reach) {
      return 1 - abs(cast<double>(i) - centre) / reach;
    };
    out(x, y) = encode(dtype_, convert(tent(y, y_centre, y_radius) * tent(x, x_centre, x_radius), dtype_));

    start_at_zero(out);
    apply_schedule(schedules::ElementwiseStages{.out = out,
                                                .operands = {},
                                                .column = x,
                                                .in_place = {},
                                                .widest = Float(64),
                                                .cost = schedules::Cost::heavy,
                                                .tuned = false});
  }

 private:
  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel bilinear{"bilinear"};
  for (const DType dtype : decl::floats) bilinear.add<Bilinear>(dtype);
  return {bilinear};
}

}  // namespace raglan::gen
