#pragma once

#include <span>
#include <string_view>

namespace raglan::registry {

/// An operator's prose. It stands apart from the registry, so that callers by name need not carry it.
struct Help {
  std::string_view name;
  std::string_view family;
  std::string_view summary;
  std::string_view page;
};

/// The pages of this family describe initializers, not operators.
inline constexpr std::string_view initializer_family = "initializers";

std::span<const Help> help_pages();

}  // namespace raglan::registry
