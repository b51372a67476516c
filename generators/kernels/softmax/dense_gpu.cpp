// A softmax along the last dimension on a GPU. A row stays in the cache between its three passes, so the
// kernel reads it from memory only once.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/norm/row_sums.h"
#include "generators/kernels/softmax/math.h"

namespace raglan::gen {
namespace {

class DenseSoftmax : public NormKernel<DenseSoftmax> {
 public:
  DenseSoftmax(SoftmaxMode mode, DType dtype) : NormKernel(dtype), mode_(mode) {}

  Output<Buffer<void, 2>> out{"out"};

  void configure() {
    x.set_type(word_type(dtype));
    out.set_type(word_type(dtype));
  }

  void generate() {
    const auto value = [&](const Expr& at) { return decode(dtype, x(at, row)); };
    const Expr row_max = along_row([&](const Expr& at) { return Tuple(cast<double>(value(at))); },
                                   softmax::max_ignoring_nan, cast<double>(softmax::initial_max(type)))[0];
    const Expr sum = along_row([&](const Expr& at) {
      return Tuple(cast<double>(maths::scaled_decay(value(at) - cast(type, row_max))));
    })[0];
    constants(row) = {row_max, 1 / sum};
    out(column, row) = encode(dtype, softmax::weight(mode_, value(column), cast(type, constants(row)[0]),
                                                     cast(type, constants(row)[1])));
    schedule_rows(out);
  }

 private:
  SoftmaxMode mode_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel dense{"dense_softmax_gpu"};
  for (const DType dtype : decl::floats) {
    for (const SoftmaxMode mode : {SoftmaxMode::softmax, SoftmaxMode::log_softmax}) {
      dense.add<DenseSoftmax>(mode, dtype);
    }
  }
  return {dense};
}

}  // namespace raglan::gen
