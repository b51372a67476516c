#include "host/crf_decoding.h"

#include "runtime/core/columns.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/kernels/viterbi/viterbi.h"

namespace raglan::ops {
namespace {

std::string describe_bad_element(BadElement bad, std::int32_t tags) {
  return format("label holds {} at position {}, but x has {} tag{s}", bad.value, bad.position, tags);
}

}  // namespace

TensorSpec plan(const CrfDecodingArgs& args) {
  const auto& [x, transition, label] = args;
  const std::int64_t tags = x.shape()[1];
  if (const Shape expected({tags + 2, tags}); transition.shape() != expected) {
    refuse(StatusCode::invalid_shape, "transition has shape {}, expected {}, as x has {} tag{s}",
           transition.shape(), expected, tags);
  }
  if (label) {
    check_column("label", *label, x.shape()[0], "row of x");
    check_same_sequences("label", label->lod(), "x", x.lod());
  }
  return {DType::int64, Shape({x.shape()[0], 1}), x.lod()};
}

void run(const Context& context, const CrfDecodingArgs& args, const Tensor& out) {
  const auto& [x, transition, label] = args;
  const std::int64_t tags = x.shape()[1];
  const ErrorFlag error_flag =
      label ? check_range(context, *label, RangeCheck::outside("crf_decoding", tags, describe_bad_element))
            : ErrorFlag();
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
