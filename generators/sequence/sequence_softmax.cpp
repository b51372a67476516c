// The two elementwise steps of a softmax. The maximum and the sum are segment reductions.
#include "generators/kernel/elementwise.h"
#include "generators/sequence/sequence_softmax.op.h"
#include "runtime/core/element.h"

namespace raglan::gen {
namespace {

/// Where everything is -inf, so is the maximum, and the difference would be NaN.
Expr shifted_exp(const Expr& x, const Expr& maximum) {
  const Expr lowest_finite = maximum.type().bits() == 32 ? Expr(std::numeric_limits<float>::lowest())
                                                         : Expr(std::numeric_limits<double>::lowest());
  return maths::exp(x - select(maximum < lowest_finite, lowest_finite, maximum));
}

/// The maximum adds 1 to the sum, so a smaller sum is that of all -inf, whose zeros must stay zeros.
Expr normalise(const Expr& term, const Expr& sum) { return term / select(sum < 1, 1, sum); }

}  // namespace

std::vector<Kernel> kernels() {
  Kernel terms{"softmax_terms"};
  Kernel shares{"softmax_shares"};
  for (const DType dtype : decl::sequence_softmax.inputs[0].dtypes) {
    add_elementwise(terms, {key_of(dtype)}, dtype, computed_in(dtype),
                    binary(shifted_exp, maths_cost(dtype)));
    add_elementwise(shares, {key_of(dtype)}, computed_in(dtype), dtype, binary(normalise, Cost::heavy));
  }
  return {terms, shares};
}

}  // namespace raglan::gen
