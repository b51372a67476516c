#include "generators/elementwise/cast.op.h"
#include "generators/kernel/elementwise.h"

namespace raglan::gen {

std::vector<Kernel> kernels() {
  Kernel cast{decl::cast.name};
  for (const DType from : decl::cast.inputs[0].dtypes) {
    for (const DType to : all_dtypes) {
      if (from == to) continue;  // That is a copy.
      add_elementwise(cast, {key_of(from), key_of(to)}, from, to,
                      unary([to](const Expr& x) { return convert(x, to); }));
    }
  }
  return {cast};
}

}  // namespace raglan::gen
