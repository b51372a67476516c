#include "generators/numerics/activation.h"

#include <algorithm>

#include "generators/layers/arguments.h"
#include "generators/numerics/maths.h"

namespace raglan::gen {

using Halide::Expr;

Expr is_activation(const Expr& which, const std::string& name) {
  const std::vector<std::string>& names = decl::activations.values;
  return which == static_cast<int>(std::ranges::find(names, name) - names.begin());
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
