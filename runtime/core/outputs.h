// Allocating an operator's outputs, or checking the ones that the caller gave.
#pragma once

#include <raglan/tensor.h>

#include <string_view>
#include <vector>

#include "runtime/core/device_call.h"

namespace raglan {

inline Tensor allocate_output(const Context& context, const TensorSpec& spec) {
  Tensor out = TensorInternals::allocate(context, spec);
  record_use(out, gpu::Use::new_output);
  return out;
}
/// The tensors have one dtype, and share one allocation.
TensorList allocate_output(const Context& context, const std::vector<TensorSpec>& specs);

/// Refuses an output that has another dtype or shape, is read-only, or overlaps itself.
void check_output(std::string_view name, const Tensor& out, const TensorSpec& spec);
void check_output(std::string_view name, const TensorList& out, const std::vector<TensorSpec>& specs);

void check_no_overlap(std::string_view name, const Tensor& out, std::string_view other_name,
                      const Tensor& other);
void check_no_overlap(std::string_view name, const Tensor& out, std::string_view other_name,
                      const TensorList& others);
void check_no_overlap(std::string_view name, const TensorList& out, std::string_view other_name,
                      const Tensor& other);
void check_no_partial_overlap(std::string_view name, const Tensor& out, std::string_view other_name,
                              const Tensor& other);

inline void adopt_lod(Tensor& out, const TensorSpec& spec) { TensorInternals::set_lod(out, spec.lod); }

inline Tensor with_lod_of(Tensor out, const TensorSpec& spec) {
  adopt_lod(out, spec);
  return out;
}

inline void adopt_lod(TensorList& out, const std::vector<TensorSpec>& specs) {
  for (std::size_t i = 0; i < out.size(); ++i) adopt_lod(out[i], specs[i]);
}

}  // namespace raglan
