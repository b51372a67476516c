#include "host/initialize.h"

#include <raglan/ops/initialize.h>

#include "runtime/init/kind.h"
#include "runtime/kernels/copy/contiguous.h"

namespace raglan {
namespace ops {
namespace {

Initializer with_value(const Initializer& initializer, const std::optional<Tensor>& value) {
  if (!value) return initializer;
  const auto* constant = initializer.get_if<init::Constant>();
  if (constant == nullptr) {
    refuse(StatusCode::invalid_argument, "the input value is only for constant, not for {}",
           initializer.name());
  }
  if (!std::holds_alternative<std::monostate>(constant->value)) {
    refuse(StatusCode::invalid_argument,
           "constant has both the option value and the input value, expected one");
  }
  return init::Constant{*value};
}

init::Fill prepare(const InitializeArgs& args) {
  const Initializer initializer = with_value(args.initializer, args.value);
  init::check_options(initializer);
  return init::prepare_by_name(
      initializer, {args.dtype, checked_shape("shape", args.shape, args.dtype), {args.seed, args.name}});
}

}  // namespace

TensorSpec plan(const InitializeArgs& args) {
  prepare(args);
  return {args.dtype, Shape(args.shape)};
}

void run(const Context& context, const InitializeArgs& args, const Tensor& out) {
  if (out.elements() == 0) return;
  const ContiguousOutput contiguous(context, &out);
  prepare(args)(context, *contiguous.get());
  contiguous.write_back(context);
}

}  // namespace ops

Status init::fill(Tensor& tensor, const Initializer& initializer, const FillOptions& options,
                  const Context& context) noexcept {
  const Result<InitializeOptions> all = guarded("initialize", [&] {
    return InitializeOptions{.dtype = tensor.dtype(), .seed = options.seed, .name = options.name};
  });
  if (!all) return all.status();
  Tensor out = tensor;
  return initialize_into(out, initializer, tensor.shape(), *all, context);
}

}  // namespace raglan
