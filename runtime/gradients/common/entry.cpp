#include "runtime/gradients/common/entry.h"

#include "runtime/kernels/elementwise/widened_ids.h"

namespace raglan::gradients {

Tensor prepared(const Context& context, const Tensor& given, Preparation preparation) {
  const DType dtype = is_float(given.dtype()) ? compute_dtype(given.dtype()) : given.dtype();
  if (preparation == Preparation::unread) {
    return TensorInternals::borrow(nullptr, {dtype, given.shape(), given.lod()}, {}, context.device());
  }
  if (preparation == Preparation::as_given) return contiguous(context, given);
  if (dtype != given.dtype()) return *cast(given, dtype, context);
  const bool holds_ids = !is_float(dtype) && size_of(dtype) > 1;
  const Tensor wide = holds_ids ? widened_ids(context, given, LargeIds::saturate) : given;
  return preparation == Preparation::contiguous ? contiguous(context, wide) : wide;
}

TensorList prepared(const Context& context, const TensorList& given, Preparation preparation) {
  TensorList all;
  all.reserve(given.size());
  for (const Tensor& tensor : given) all.push_back(prepared(context, tensor, preparation));
  return all;
}

std::optional<Tensor> prepared(const Context& context, const std::optional<Tensor>& given,
                               Preparation preparation) {
  return given ? std::optional(prepared(context, *given, preparation)) : std::nullopt;
}

Tensor like_output(const Context& context, std::string_view name, const std::optional<Tensor>& given,
                   const TensorSpec& spec, Preparation preparation) {
  if (name.ends_with("_grad") && !is_float(spec.dtype)) {
    refuse(StatusCode::invalid_dtype, "the output has dtype {}, but only a float has a gradient", spec.dtype);
  }
  if (!given) return filled(context, {compute_dtype(spec.dtype), spec.shape, spec.lod});
  if (given->dtype() != spec.dtype) {
    refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected {}", name, given->dtype(), spec.dtype);
  }
  if (given->shape() != spec.shape) {
    refuse(StatusCode::invalid_shape, "{} has shape {}, expected {}", name, given->shape(), spec.shape);
  }
  use_input(name, *given, context);
  return prepared(context, with_lod(*given, spec.lod), preparation);
}

TensorList like_output(const Context& context, std::string_view name, const std::optional<TensorList>& given,
                       const std::vector<TensorSpec>& specs, Preparation preparation) {
  if (given && given->size() != specs.size()) {
    refuse(StatusCode::invalid_shape, "{} has {} tensor{s}, expected {}", name, given->size(), specs.size());
  }
  TensorList all;
  for (std::size_t i = 0; i < specs.size(); ++i) {
    all.push_back(like_output(context, format("a tensor of {}", name),
                              given ? std::optional((*given)[i]) : std::nullopt, specs[i], preparation));
  }
  return all;
}

std::optional<Tensor> checked_saved(const Context& context, const std::optional<Tensor>& saved) {
  if (!saved) return saved;
  use_input("saved", *saved, context);
  return contiguous(context, *saved);
}

Wanted<Tensor> wanted(std::string_view name, Tensor* destination, const std::optional<Tensor>& input) {
  if (destination == nullptr) return Wanted(destination);
  if (!input) {
    refuse(StatusCode::invalid_argument, "the gradient of {} is wanted, but {} is not given", name, name);
  }
  if (!holds_floats(*input)) {
    refuse(StatusCode::invalid_dtype, "{} has dtype {}, but only a float has a gradient", name,
           input->dtype());
  }
  return Wanted(destination);
}

Wanted<TensorList> wanted(std::string_view name, TensorList* destination, const TensorList& input) {
  if (destination != nullptr && !holds_floats(input)) {
    refuse(StatusCode::invalid_dtype, "{} does not hold floats, so it has no gradient", name);
  }
  return Wanted(destination);
}

Wanted<Tensor> wanted_rows(Tensor* rows, const Tensor* table_grad) {
  if (rows != nullptr && table_grad == nullptr) {
    refuse(StatusCode::invalid_argument, "the rows of a sparse gradient are wanted, but the gradient is not");
  }
  return Wanted(rows);
}

Tensor to_owned_result(const Context& context, Tensor result, const TensorSpec& spec) {
  if (result.elements() != spec.shape.elements()) {
    refuse(StatusCode::internal, "a result has shape {}, expected {}", result.shape(), spec.shape);
  }
  if (result.dtype() != spec.dtype) {
    result = *cast(result, spec.dtype, context);
  } else if (!result.is_contiguous() || TensorInternals::owner(result).use_count() != 1) {
    result = *result.clone(context);
  }
  record_use(result, gpu::Use::new_output);
  return TensorInternals::view(result, spec, row_major_strides(spec.shape));
}

void finish(const Context& context, Wanted<Tensor>& gradient, const std::optional<Tensor>& input) {
  if (!gradient || !input) return;
  const TensorSpec& spec = input->spec();
  gradient =
      gradient.value ? to_owned_result(context, *std::move(gradient.value), spec) : filled(context, spec);
}

void finish(const Context& context, Wanted<TensorList>& gradients, const TensorList& inputs) {
  if (!gradients) return;
  TensorList all = gradients.take();
  for (std::size_t i = 0; i < inputs.size(); ++i) {
    all.at(i) = to_owned_result(context, std::move(all.at(i)), inputs[i].spec());
  }
  gradients = std::move(all);
}

void finish(const Context& context, Wanted<Tensor>& gradient, const Tensor& table, Wanted<Tensor>& rows) {
  if (!rows) {
    finish(context, gradient, table);
    return;
  }
  Tensor numbers = rows.take();
  const std::int64_t used = numbers.elements();
  rows = to_owned_result(context, std::move(numbers), {DType::int64, Shape({used})});
  gradient = to_owned_result(context, gradient.take(), {table.dtype(), with_rows(table.shape(), used)});
}

}  // namespace raglan::gradients
