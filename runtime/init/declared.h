// The types that the generated "host/initializers.h" uses to describe each initializer's options.
#pragma once

#include <cstdint>
#include <limits>
#include <string_view>

namespace raglan::init {

enum class Range { any, finite, non_negative, positive };

struct Option {
  std::string_view name;
  bool required;
  Range range;
  std::int64_t minimum = std::numeric_limits<std::int64_t>::min();
};

/// Each specialization has `names`, `min_rank`, `max_rank`, `floats_only`, `reads_name`, and
/// `for_each_option(value, visit)`, which calls `visit` with each `Option` and its member of `value`.
template <class T>
struct Declared;

template <class... T>
struct TypeList {
  /// Calls `visit.operator()<T>()` for each type until one returns true.
  static bool any(const auto& visit) { return (visit.template operator()<T>() || ...); }
};

}  // namespace raglan::init
