#include "generators/kernels/elementwise/elementwise.h"
#include "generators/kernels/elementwise/variants.h"
#include "generators/ops/elementwise/cast.op.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel cast{decl::cast.name};
  for (const DType from : decl::cast.inputs[0].dtypes) {
    for (const DType to : all_dtypes) {
      if (from == to || cast_variant(from, to) != std::pair(from, to)) continue;
      add_elementwise(cast, {key_of(from), key_of(to)}, {{from}, {to}},
                      unary([to](const Expr& x) { return convert(x, to); }));
    }
  }
  return {cast};
}

}  // namespace raglan::gen
