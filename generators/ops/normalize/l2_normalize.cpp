#include "generators/kernels/norm/row_sums.h"
#include "generators/ops/normalize/l2_normalize.op.h"

namespace raglan::gen {
namespace {

class L2Normalize : public NormKernel<L2Normalize> {
 public:
  using NormKernel::NormKernel;

  Input<double> epsilon{"epsilon"};
  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype));
    out.set_type(word_type(dtype));
  }

  void generate() {
    const bool is_double = dtype == DType::float64;
    const Expr rescaling = is_double ? safe_scale([&](const Expr& at) { return value(at); }) : Expr(1.0);
    const Expr squares = along_row([&](const Expr& at) {
      const Expr scaled = is_double ? value(at) * rescaling : value(at);
      return Tuple(scaled * scaled);
    })[0];
    const Expr is_short = epsilon * rescaling > sqrt(squares);
    const Expr divisor = select(is_short, epsilon, sqrt(squares));
    // For dtypes narrower than float64, multiplying by a float64 reciprocal is as accurate as dividing.
    constants(row) = {is_double ? divisor : 1 / divisor, select(is_short, Expr(1.0), rescaling)};
    // Scaling up comes before the division and scaling down after it, so that no small element underflows on
    // the way.
    const Expr factor = constants(row)[1];
    const Expr result = is_double ? value(column) * select(factor > 1, factor, 1) / constants(row)[0] *
                                        select(factor < 1, factor, 1)
                                  : value(column) * constants(row)[0];
    out(column, row) = encode(dtype, cast(type, result));
    schedule_rows(out);
  }

 private:
  [[nodiscard]] Expr value(const Expr& at) const { return cast<double>(decode(dtype, x(at, row))); }
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel norm{decl::l2_normalize.name};
  for (const DType dtype : decl::l2_normalize.inputs[0].dtypes) norm.add<L2Normalize>(dtype);
  return {norm};
}

}  // namespace raglan::gen
