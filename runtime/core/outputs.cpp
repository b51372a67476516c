#include "runtime/core/outputs.h"

#include <algorithm>
#include <utility>

#include "runtime/core/overlap.h"
#include "runtime/core/refuse.h"

namespace raglan {
namespace {

bool fits(const Tensor& out, const TensorSpec& spec) {
  return out.dtype() == spec.dtype && out.shape() == spec.shape && !out.is_read_only() &&
         (out.is_contiguous() || !overlaps_itself(out));
}

[[noreturn]] void refuse_output(std::string_view name, const Tensor& out, const TensorSpec& spec) {
  if (out.dtype() != spec.dtype) {
    refuse(StatusCode::invalid_dtype, "{} has dtype {}, expected {}", name, out.dtype(), spec.dtype);
  }
  if (out.shape() != spec.shape) {
    refuse(StatusCode::invalid_shape, "{} has shape {}, expected {}", name, out.shape(), spec.shape);
  }
  if (out.is_read_only()) refuse(StatusCode::invalid_argument, "{} is read-only", name);
  refuse(StatusCode::overlap, "{} overlaps itself: it has shape {} and strides {}", name, out.shape(),
         out.strides());
}

[[noreturn]] void refuse_overlap(std::string_view name, std::string_view other_name) {
  refuse(StatusCode::overlap, "{} overlaps {}, expected other memory", name, other_name);
}

bool any_overlaps(const TensorList& list, const Tensor& other) {
  const Footprint taken = footprint_of(other);
  return std::ranges::any_of(list, [&](const Tensor& tensor) {
    return footprint_of(tensor).meets(taken) && overlap(tensor, other);
  });
}

/// Refuses a list whose tensors overlap one another. Sorted by address, a tensor can overlap only the later
/// ones that start before it ends.
void check_no_mutual_overlap(std::string_view name, const TensorList& list) {
  struct Placed {
    Footprint footprint;
    std::size_t index;
  };
  std::vector<Placed> placed(list.size());
  for (std::size_t i = 0; i < list.size(); ++i) placed[i] = {footprint_of(list[i]), i};
  std::ranges::sort(placed, {}, [](const Placed& tensor) { return tensor.footprint.begin; });
  for (auto a = placed.begin(); a != placed.end(); ++a) {
    for (auto b = a + 1; b != placed.end() && b->footprint.begin < a->footprint.end; ++b) {
      if (overlap(list[a->index], list[b->index])) {
        refuse(StatusCode::overlap, "{}[{}] overlaps {}[{}]", name, a->index, name, b->index);
      }
    }
  }
}

}  // namespace

TensorList allocate_output(const Context& context, const std::vector<TensorSpec>& specs) {
  if (specs.empty()) return {};
  std::int64_t elements = 0;
  for (const TensorSpec& spec : specs) elements += spec.shape.elements();
  const Tensor all = allocate_output(context, {specs[0].dtype, Shape({elements})});

  TensorList list;
  list.reserve(specs.size());
  std::int64_t offset = 0;
  for (const TensorSpec& spec : specs) {
    list.push_back(TensorInternals::view(all, spec, row_major_strides(spec.shape), offset));
    offset += list.back().elements();
  }
  return list;
}

void check_output(std::string_view name, const Tensor& out, const TensorSpec& spec) {
  if (!fits(out, spec)) refuse_output(name, out, spec);
}

void check_output(std::string_view name, const TensorList& out, const std::vector<TensorSpec>& specs) {
  if (out.size() != specs.size()) {
    refuse(StatusCode::invalid_shape, "{} has {} tensor{s}, expected {}", name, out.size(), specs.size());
  }
  // A list can be as long as the longest sequence, so the common case, with the tensors in address order, is
  // checked in one pass.
  bool in_address_order = true;
  std::intptr_t reached = 0;
  for (std::size_t i = 0; i < out.size(); ++i) {
    if (!fits(out[i], specs[i])) refuse_output(format("{}[{}]", name, i), out[i], specs[i]);
    const Footprint footprint = footprint_of(out[i]);
    in_address_order &= footprint.begin >= std::exchange(reached, footprint.end);
  }
  if (!in_address_order) check_no_mutual_overlap(name, out);
}

void check_no_overlap(std::string_view name, const Tensor& out, std::string_view other_name,
                      const Tensor& other) {
  if (footprints_meet(out, other) && overlap(out, other)) refuse_overlap(name, other_name);
}

void check_no_overlap(std::string_view name, const Tensor& out, std::string_view other_name,
                      const TensorList& others) {
  if (any_overlaps(others, out)) refuse_overlap(name, other_name);
}

void check_no_overlap(std::string_view name, const TensorList& out, std::string_view other_name,
                      const Tensor& other) {
  if (any_overlaps(out, other)) refuse_overlap(name, other_name);
}

void check_no_partial_overlap(std::string_view name, const Tensor& out, std::string_view other_name,
                              const Tensor& other) {
  if (footprints_meet(out, other) && !same_elements(out, other) && overlap(out, other)) {
    refuse(StatusCode::overlap, "{} overlaps {}, expected other memory or exactly the same elements", name,
           other_name);
  }
}

}  // namespace raglan
