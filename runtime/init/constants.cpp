// The initializers that only copy values.
#include "runtime/core/device_call.h"
#include "runtime/core/element.h"
#include "runtime/core/overlap.h"
#include "runtime/dispatch/rows.h"
#include "runtime/init/kind.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/copy/transfer.h"

namespace raglan::init {
namespace {

Fill prepare(const Zero& /*zero*/, const Request& request) { return fill_with("", 0, request.dtype); }
Fill prepare(const One& /*one*/, const Request& request) { return fill_with("", 1, request.dtype); }

Fill prepare(const LstmBias& bias, const Request& request) {
  if (request.shape[0] % 4 != 0) {
    refuse(StatusCode::invalid_shape, "shape is {}, expected a length that is a multiple of 4",
           request.shape);
  }
  const std::uint64_t forget =
      to_element("forget_bias", bias.forget_bias, request.dtype, Overflow::refused).bits;
  return [forget](const Context& context, const Tensor& out) {
    const Rows gates{TensorInternals::bytes(out), out.dtype(), 4, out.elements() / 4};
    fill_elements(context, 0, out);
    fill_elements(context, forget, gates.slice(1, 2).tensor());
  };
}

Fill copy_of(std::string_view name, const Tensor& tensor, const Request& request) {
  if (tensor.dtype() != request.dtype) {
    refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected {}; cast it", name, tensor.dtype(),
           request.dtype);
  }
  return [name = std::string(name), tensor](const Context& context, const Tensor& out) {
    check_reachable(name, tensor, context);
    record_use(tensor, gpu::Use::input);
    transfer(context, overlap(tensor, out) ? contiguous_copy(context, context.workspace(), tensor) : tensor,
             out);
  };
}

void check_value_shape(IntList shape, const Request& request) {
  if (!shape.empty() && !std::ranges::equal(shape, request.shape)) {
    refuse(StatusCode::invalid_shape, "value has shape {}, expected {} or a single number", shape,
           request.shape);
  }
}

Tensor tensor_of(const Numbers& numbers, DType dtype) {
  const Tensor tensor = Tensor::empty(dtype, numbers.shape).value();
  for (std::byte* element = TensorInternals::bytes(tensor); const Scalar& number : numbers.values) {
    write_element(element, dtype, to_element("an entry of value", number, dtype, Overflow::refused).bits);
    element += size_of(dtype);
  }
  return tensor;
}

void check(const Constant& constant) {
  const auto* numbers = std::get_if<Numbers>(&constant.value);
  if (numbers != nullptr &&
      checked_shape("value's shape", numbers->shape, DType::int8).elements() != std::ssize(numbers->values)) {
    refuse(StatusCode::invalid_shape, "value has {} number{s} for shape {}", numbers->values.size(),
           numbers->shape);
  }
}

Fill prepare(const Constant& constant, const Request& request) {
  if (const auto* number = std::get_if<Scalar>(&constant.value)) {
    return fill_with("value", *number, request.dtype);
  }
  if (const auto* numbers = std::get_if<Numbers>(&constant.value)) {
    check_value_shape(numbers->shape, request);
    return copy_of("value", tensor_of(*numbers, request.dtype), request);
  }
  const auto* tensor = std::get_if<Tensor>(&constant.value);
  if (tensor == nullptr) {
    refuse(StatusCode::invalid_argument, "value is missing; give the option or the input");
  }
  check_value_shape(tensor->shape(), request);
  return copy_of("value", *tensor, request);
}

Fill prepare(const Load& load, const Request& request) {
  if (!request.options.name) refuse(StatusCode::invalid_argument, "name is missing, and it picks the tensor");
  const std::string& name = *request.options.name;
  for (const char* prefix : {"", "arg:", "aux:"}) {
    const auto found = load.tensors.find(prefix + name);
    if (found == load.tensors.end()) continue;
    if (found->second.shape() != request.shape) {
      refuse(StatusCode::invalid_shape, "{} has shape {}, expected {}", in_quotes(name),
             found->second.shape(), request.shape);
    }
    return copy_of(in_quotes(name), found->second, request);
  }
  if (!load.default_init) {
    refuse(StatusCode::invalid_argument, "no tensor has the name {}, and there is no default_init",
           in_quotes(name));
  }
  return prepare_by_name(*load.default_init, request);
}

}  // namespace

constinit const Kind Zero::kind = kind_of<Zero, prepare>();
constinit const Kind One::kind = kind_of<One, prepare>();
constinit const Kind LstmBias::kind = kind_of<LstmBias, prepare>();
constinit const Kind Constant::kind = kind_of<Constant, prepare, check>();
constinit const Kind Load::kind = kind_of<Load, prepare>();

}  // namespace raglan::init
