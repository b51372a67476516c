#include "generators/numerics/activation.h"

#include "generators/declaration/activations.h"
#include "generators/numerics/maths.h"

namespace raglan::gen {

using Halide::Expr;

Expr is_activation(const Expr& which, const std::string& name) {
  return which == decl::activations.number_of(name);
}

Expr activate_gate(const Expr& which, const Expr& x) {
  return select(is_activation(which, "sigmoid"), maths::quick_sigmoid(x), is_activation(which, "tanh"),
                maths::quick_tanh(x), rectify(which, x));
}

Expr activate(const Expr& which, const Expr& x) {
  return select(is_activation(which, "gelu"), maths::gelu(x), activate_gate(which, x));
}

Expr rectify(const Expr& which, const Expr& x) {
  const Expr floor =
      select(is_activation(which, "relu"), Halide::Internal::make_zero(x.type()), x.type().min());
  return select(floor > x, floor, x);
}

}  // namespace raglan::gen
