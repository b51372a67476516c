#include "generators/support/activation.h"

#include "generators/interface/schema/activations.h"
#include "generators/support/literal.h"
#include "generators/support/maths.h"

namespace raglan::gen {

using Halide::Expr;

Expr is_activation(const Expr& which, const std::string& name) {
  return which == decl::activations.number_of(name);
}

maths::Ratio gate_ratio(const Expr& which, const Expr& x) {
  const maths::Ratio sigmoid = maths::quick_sigmoid(x);
  const maths::Ratio tanh = maths::quick_tanh(x);
  const auto pick = [&](const Expr& of_sigmoid, const Expr& of_tanh, const Expr& otherwise) {
    return select(is_activation(which, "sigmoid"), of_sigmoid, is_activation(which, "tanh"), of_tanh,
                  otherwise);
  };
  return {pick(sigmoid.numerator, tanh.numerator, rectify(which, x)),
          pick(sigmoid.denominator, tanh.denominator, literal(x.type(), 1))};
}

Expr activate_gate(const Expr& which, const Expr& x) {
  return select(is_activation(which, "sigmoid"), maths::quick_sigmoid(x).value(),
                is_activation(which, "tanh"), maths::quick_tanh(x).value(), rectify(which, x));
}

Expr activate(const Expr& which, const Expr& x) {
  return select(is_activation(which, "gelu"), maths::gelu(x), is_activation(which, "silu"),
                maths::quick_silu(x), activate_gate(which, x));
}

Expr rectify(const Expr& which, const Expr& x) {
  const Expr floor = select(is_activation(which, "relu"), literal(x.type(), 0), x.type().min());
  return select(floor > x, floor, x);
}

}  // namespace raglan::gen
