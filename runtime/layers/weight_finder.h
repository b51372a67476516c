// Finds a recurrent layer's tensors among those of a whole model.
#pragma once

#include <raglan/layers.h>

#include <set>

namespace raglan::recurrent {

struct NamedWeight {
  std::string name;
  Tensor tensor;
};

/// How a layout names its tensors.
struct Naming {
  /// The base names of the tensors. The first two are the weight matrices, which every layer and direction
  /// has.
  std::vector<std::string_view> roles;
  /// Gluon's names are "l0_ROLE" and "r0_ROLE". The other layouts use "ROLE_l0" and "ROLE_l0_reverse", where
  /// "_l0" may be left out.
  bool is_gluon = false;

  [[nodiscard]] std::string name(std::string_view role, std::int64_t layer, bool is_reverse,
                                 bool is_short = false) const;
};

class WeightFinder {
 public:
  /// Refuses `tensors` if it holds several recurrent layers and no `prefix` selects one.
  WeightFinder(const NamedTensors& tensors, Naming naming, const std::optional<std::string>& prefix);

  /// Counts up to the highest layer that any tensor's name has, so that `get` reports a missing layer in
  /// between.
  [[nodiscard]] std::int64_t layers() const { return layers_; }
  [[nodiscard]] int directions() const { return directions_; }
  /// Whether any layer or direction has a tensor with this role.
  [[nodiscard]] bool has(std::string_view role) const { return std::ranges::count(found_roles_, role) > 0; }

  /// Refuses the call if the tensor is missing.
  [[nodiscard]] NamedWeight get(std::string_view role, std::int64_t layer = 0, int direction = 0) const;
  /// Refuses a tensor that is named after one of the layer's weights but that `get` was never asked for, such
  /// as the "weight_ih_l1_orig" that pruning leaves. Ignoring it would silently load a different layer from
  /// the one that was saved.
  void check_all_used() const;

 private:
  [[nodiscard]] std::string choose_prefix(const std::optional<std::string>& given) const;
  [[nodiscard]] NamedTensors::const_iterator find(std::string_view role, std::int64_t layer,
                                                  int direction) const;

  /// Whether `name` starts with this layer's prefix, and contains the name of one of its weights.
  [[nodiscard]] bool belongs_to_layer(std::string_view name) const;
  [[nodiscard]] bool is_prefix_of_another_layer(std::string_view prefix) const;
  [[nodiscard]] bool is_named_after_a_weight(std::string_view name, bool counts_short_names) const;

  const NamedTensors& tensors_;
  Naming naming_;
  std::string prefix_;
  std::int64_t layers_ = 1;
  int directions_ = 1;
  std::vector<std::string_view> found_roles_;
  mutable std::set<std::string_view> used_;
};

}  // namespace raglan::recurrent
