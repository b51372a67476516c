#include "host/crf_decoding.h"

#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/viterbi/viterbi.h"
#include "runtime/ops/common/tagging.h"

namespace raglan::ops {

TensorSpec plan(const CrfDecodingArgs& args) {
  const auto& [x, transition, label] = args;
  check_transition(x, transition);
  if (label) check_label_for_each_row(x, *label);
  return {DType::int64, Shape({x.shape()[0], 1}), x.lod()};
}

void run(const Context& context, const CrfDecodingArgs& args, const Tensor& out) {
  const auto& [x, transition, label] = args;
  const std::int64_t tags = x.shape()[1];
  const ErrorFlag error_flag = label ? check_tags(context, "crf_decoding", x, *label) : ErrorFlag();
  if (tags == 0) {
    if (!label) fill_elements(context, ~std::uint64_t{0}, out);
    return;
  }
  Viterbi{.x = Rows::of(x),
          .sequences = last_level(x.lod()),
          .transition = Rows::of(transition),
          .labels = label ? std::optional(Rows::of(*label)) : std::nullopt,
          .error_flag = error_flag,
          .path = reinterpret_cast<std::uint64_t*>(TensorInternals::bytes(out))}
      .run(context);
}

}  // namespace raglan::ops
