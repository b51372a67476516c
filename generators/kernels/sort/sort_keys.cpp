// Maps values to signed integers that compare as the values do. All the NaNs get the highest key, and -0 gets
// the key of 0. For a descending order, the host passes a constant that flips every bit.
#include "generators/kernels/elementwise/elementwise.h"
#include "generators/kernels/sort/constants.h"

namespace raglan::gen {
namespace {

Expr key_of_value(DType dtype, const Expr& value) {
  const Halide::Type type = compute_type(key_dtype(dtype));
  Expr bits = reinterpret(type, value);
  if (is_unsigned(dtype)) return bits ^ type.min();
  if (!is_float(dtype)) return bits;
  const Expr magnitude = bits & type.max();
  const Expr sign = bits >> (type.bits() - 1);
  return select(is_nan(value), type.max(), (magnitude ^ sign) - sign);
}

}  // namespace

std::vector<Kernel> kernels() {
  Kernel keys{"sort_keys"};
  decl::DTypes dtypes = decl::numbers;
  dtypes.push_back(DType::uint64);
  for (const DType dtype : dtypes) {
    add_elementwise(keys, {key_of(dtype)}, {{dtype}, {key_dtype(dtype)}}, {.result = [](const Operands& in) {
                      return key_of_value(in.dtype, in.x) ^ in.constant(0, key_dtype(in.dtype));
                    }});
  }
  return {keys};
}

}  // namespace raglan::gen
