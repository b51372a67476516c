#include "host/comparisons.h"

#include "kernels/compare.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/ops/common/broadcast.h"

namespace raglan::ops {

TensorSpec plan(const ComparisonsArgs& args) {
  TensorSpec out = Broadcast(args).result();
  out.dtype = DType::boolean;
  return out;
}

void run(const Context& context, const ComparisonsArgs& args, const Tensor& out) {
  const std::string_view name = args.op;
  const Broadcast operands(args);
  const bool swaps = name.starts_with("greater");
  const Constants results = name == "equal"           ? Constants{0, 1, 0}
                            : name == "not_equal"     ? Constants{1, 0, 1}
                            : name.ends_with("equal") ? Constants{1, 1, 0}
                                                      : Constants{1, 0, 0};
  map_elements(context, kernels::compare(args.x.dtype()),
               {.inputs = {swaps ? operands.y : operands.x, swaps ? operands.x : operands.y},
                .outputs = {out},
                .constants = results});
}

}  // namespace raglan::ops
