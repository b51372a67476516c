#include "generators/kernels/ctc/constants.h"
#include "generators/kernels/elementwise/elementwise.h"

namespace raglan::gen {
namespace {

/// Gives each label as the range check reads it, and as the `int32` that the other kernels read.
Results prepare(const Operands& in) {
  const Expr label = Halide::cast<std::int64_t>(in.x);
  return {select(label == in.constant(0, DType::int64), Expr(ctc::blank_marker), label),
          Halide::cast<int>(label)};
}

}  // namespace

std::vector<Kernel> kernels() {
  Kernel kernel{"prepare_ctc_labels"};
  for (const DType dtype : decl::integers) {
    add_elementwise(kernel, {key_of(dtype)}, {{dtype}, {DType::int64, DType::int32}},
                    {Cost::scalar, prepare});
  }
  return {kernel};
}

}  // namespace raglan::gen
