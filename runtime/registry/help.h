#pragma once

#include <span>
#include <string_view>

namespace raglan::registry {

/// An operator's documentation. It is separate from the registry, so that programs that only call operators
/// by name need not link it.
struct Help {
  std::string_view name;
  std::string_view group;
  std::string_view summary;
  std::string_view page;
};

/// The pages of this group describe initializers, not operators.
inline constexpr std::string_view initializer_group = "initializers";

std::span<const Help> help_pages();

}  // namespace raglan::registry
