// The argument checks that operator declarations ask for. Each comparison is inline, and its error message is
// built out of line.
#pragma once

#include <raglan/choices.h>
#include <raglan/tensor.h>

#include <optional>

#include "runtime/core/lod_levels.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"

namespace raglan {

/// `mask` has a bit for each dtype in `expected`.
inline void check_dtype(const char* name, const Tensor& tensor, unsigned mask, const char* expected) {
  if ((mask >> static_cast<unsigned>(tensor.dtype()) & 1U) == 0) {
    refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected {}", name, tensor.dtype(), expected);
  }
}

inline void check_same_dtype(const char* name, const Tensor& tensor, const char* model_name,
                             const Tensor& model) {
  if (tensor.dtype() != model.dtype()) {
    refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected {} like {}; cast one of them", name,
           tensor.dtype(), model.dtype(), model_name);
  }
}

inline void check_rank(const char* name, const Tensor& tensor, int min, int max) {
  if (tensor.rank() < min || tensor.rank() > max) {
    refuse(StatusCode::invalid_shape,
           min == max ? "{} has rank {}, expected {}" : "{} has rank {}, expected {} to {}", name,
           tensor.rank(), min, max);
  }
}

inline void check_on_host(const char* name, const Tensor& tensor) {
  if (tensor.device() != Device()) {
    refuse(StatusCode::invalid_argument,
           "{} is on device {}, expected the host, because it decides a shape or a LoD", name,
           tensor.device());
  }
}

inline void check_has_lod(const char* name, const Tensor& tensor) {
  if (tensor.lod().empty()) {
    refuse(StatusCode::invalid_lod, "{} has no LoD, expected one that cuts its rows into sequences", name);
  }
}

inline void check_extents(const char* name, const TensorSpec& spec) {
  if (spec.shape.rank() > 0 && (spec.shape[0] > max_extent || row_width(spec.shape) > max_extent)) {
    refuse(StatusCode::too_large, "{} has shape {}, but the limit is {} rows of as many elements", name,
           spec.shape, max_extent);
  }
}

inline void check_extents(const char* name, const std::vector<TensorSpec>& specs) {
  for (const TensorSpec& spec : specs) check_extents(name, spec);
}

inline void check_bias(const std::optional<Tensor>& bias, std::int64_t width) {
  if (bias && bias->shape() != Shape({width}) && bias->shape() != Shape({1, width})) {
    refuse(StatusCode::invalid_shape, "bias has shape {}, expected [{}] or [1, {}]", bias->shape(), width,
           width);
  }
}

inline constexpr int activation_count = static_cast<int>(Activation::silu) + 1;

inline void check_at_least(std::string_view name, std::optional<std::int64_t> value, std::int64_t minimum) {
  if (value && *value < minimum) {
    refuse(StatusCode::invalid_argument, "{} is {}, expected {} or more", name, *value, minimum);
  }
}

inline void check_choice(const char* name, int value, int count, const char* expected) {
  if (value >= count) refuse(StatusCode::invalid_argument, "{} is {}, expected {}", name, value, expected);
}

}  // namespace raglan
