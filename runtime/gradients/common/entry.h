// What the generated backward functions do before and after the host code.
#pragma once

#include "runtime/core/checks.h"
#include "runtime/core/outputs.h"
#include "runtime/gradients/common/host.h"

namespace raglan::gradients {

/// How the host code is given a tensor.
enum class Preparation : std::uint8_t {
  unread,      ///< It has only a spec, in the compute dtype.
  as_given,    ///< It is contiguous, but keeps its dtype. A large table is not worth converting.
  strided,     ///< Floats are in the compute dtype, and ids are `int32` or `int64`.
  contiguous,  ///< The same, and contiguous.
};

Tensor prepared(const Context& context, const Tensor& given, Preparation preparation);
TensorList prepared(const Context& context, const TensorList& given, Preparation preparation);
std::optional<Tensor> prepared(const Context& context, const std::optional<Tensor>& given,
                               Preparation preparation);

/// Prepares an output or its gradient, which is zeros if it is not given. Refuses any other dtype or shape
/// than those of `spec`.
Tensor like_output(const Context& context, std::string_view name, const std::optional<Tensor>& given,
                   const TensorSpec& spec, Preparation preparation);
TensorList like_output(const Context& context, std::string_view name, const std::optional<TensorList>& given,
                       const std::vector<TensorSpec>& specs, Preparation preparation);
std::optional<Tensor> checked_saved(const Context& context, const std::optional<Tensor>& saved);

/// Refuses a request for the gradient of an input that is absent or does not hold floats.
Wanted<Tensor> wanted(std::string_view name, Tensor* destination, const std::optional<Tensor>& input);
Wanted<TensorList> wanted(std::string_view name, TensorList* destination, const TensorList& input);
Wanted<Tensor> wanted_rows(Tensor* rows, const Tensor* table_grad);

inline DType dtype_in(const TensorSpec& spec) { return spec.dtype; }
inline DType dtype_in(const std::vector<TensorSpec>& specs) {
  return specs.empty() ? DType::float32 : specs[0].dtype;
}

/// Returns the elements of `result` as a contiguous tensor of `spec`, which shares its memory with no other.
Tensor to_owned_result(const Context& context, Tensor result, const TensorSpec& spec);
void finish(const Context& context, Wanted<Tensor>& gradient, const std::optional<Tensor>& input);
void finish(const Context& context, Wanted<TensorList>& gradients, const TensorList& inputs);
/// The gradient of a table is sparse if `rows` are wanted.
void finish(const Context& context, Wanted<Tensor>& gradient, const Tensor& table, Wanted<Tensor>& rows);

}  // namespace raglan::gradients
