// The one generator behind every elementwise kernel. An operator supplies only its formula.
#pragma once

#include "generators/declaration/op.h"
#include "generators/kernel/kernel.h"
#include "generators/numerics/maths.h"
#include "generators/numerics/storage.h"
#include "schedules/elementwise/stages.h"

namespace raglan::gen {

using schedules::Cost;

/// What a formula is given.
struct Operands {
  DType dtype;
  Expr x, y;  ///< In the compute type.
  std::array<Expr, 3> constant_bits;
  std::vector<Halide::Var> position;  ///< For a formula that needs stages of its own.

  /// A constant of the call, which the host sent as a `stored`.
  [[nodiscard]] Expr constant(int index, DType stored) const {
    return decode(stored, constant_bits.at(index));
  }
  /// One that it sent in the compute type, as it does for `Conversion::operand`.
  [[nodiscard]] Expr constant(int index) const { return constant(index, computed_in(dtype)); }
};

struct Formula {
  int operands = 1;
  Cost cost = Cost::light;
  /// Gives the result in the compute type of the output.
  std::function<Expr(const Operands&)> result;
  std::optional<DType> y_dtype{};  ///< If it is not that of `x`.
};

void add_elementwise(Kernel& kernel, std::vector<Key> keys, DType from, DType to, const Formula& formula);

/// A kernel with the name of `op`, and a variant for each dtype that it takes.
Kernel elementwise(const decl::Op& op, const std::function<Formula(DType)>& formula_for);
Kernel elementwise(const decl::Op& op, const Formula& formula);

Formula unary(const std::function<Expr(const Expr& x)>& result, Cost cost = Cost::light);
Formula binary(const std::function<Expr(const Expr& x, const Expr& y)>& result, Cost cost = Cost::light);

/// The cost of a function from `maths`, which calls libm for float64.
inline Cost maths_cost(DType dtype) { return dtype == DType::float64 ? Cost::scalar : Cost::heavy; }

/// Calls a function of two arguments from libm, in the precision of `x`.
Expr libm(const std::string& name, const Expr& x, const Expr& y);

}  // namespace raglan::gen
