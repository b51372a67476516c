// The one generator behind every elementwise kernel. An operator supplies only its formula.
#pragma once

#include "generators/interface/schema/op.h"
#include "generators/support/kernel.h"
#include "generators/support/maths.h"
#include "generators/support/storage.h"
#include "schedules/elementwise/stages.h"

namespace raglan::gen {

using schedules::Broadcast;
using schedules::Cost;

/// What a formula is given.
struct Operands {
  DType dtype;               ///< The dtype of the first input.
  std::vector<Expr> inputs;  ///< Each in its compute type.
  Expr x, y;                 ///< The first two inputs.
  std::array<Expr, 3> constant_bits;
  std::vector<Halide::Var> position;  ///< For a formula that needs stages of its own.

  /// Returns one of the call's constants, which the host passed in the dtype `stored`.
  [[nodiscard]] Expr constant(int index, DType stored) const {
    return decode(stored, constant_bits.at(index));
  }
  /// Returns a constant that the host passed in the compute type, as it does for `Conversion::operand`.
  [[nodiscard]] Expr constant(int index) const { return constant(index, compute_dtype(dtype)); }
};

/// The dtypes of one variant's tensors, and which of its inputs the host may broadcast.
struct Signature {
  std::vector<DType> inputs, outputs;
  Broadcast broadcast = Broadcast::any_or_none;
};

/// The value of each output, in its compute type.
struct Results {
  Results(const std::convertible_to<Expr> auto&... outputs) : values{outputs...} {}

  std::vector<Expr> values;
};

struct Formula {
  Cost cost = Cost::light;
  std::function<Results(const Operands&)> result;
};

void add_elementwise(Kernel& kernel, std::vector<Key> keys, const Signature& signature,
                     const Formula& formula);

/// A kernel with the name, the inputs and the outputs of `op`, and a variant for each dtype that it takes.
Kernel elementwise(const decl::Op& op, const std::function<Formula(DType)>& formula_for);
Kernel elementwise(const decl::Op& op, const Formula& formula);

Formula unary(const std::function<Expr(const Expr& x)>& result, Cost cost = Cost::light);
Formula binary(const std::function<Expr(const Expr& x, const Expr& y)>& result, Cost cost = Cost::light);

/// The cost of a function from `maths`, which calls libm for float64.
inline Cost maths_cost(DType dtype) { return dtype == DType::float64 ? Cost::scalar : Cost::heavy; }

}  // namespace raglan::gen
