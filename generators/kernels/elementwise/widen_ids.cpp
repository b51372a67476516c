// Casts ids to `int64`. It is separate from `cast`, so that a program which looks ids up links only these few
// variants.
#include "generators/kernels/elementwise/elementwise.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel widen{"widen_ids"};
  for (const DType dtype : decl::key_types) {
    if (dtype == DType::int64) continue;
    add_elementwise(widen, {key_of(dtype)}, {{dtype}, {DType::int64}}, unary([dtype](const Expr& id) {
                      return dtype == DType::uint64 ? min(id, id.type().max() >> 1)
                                                    : Halide::cast<std::int64_t>(id);
                    }));
  }
  return {widen};
}

}  // namespace raglan::gen
