// Formats untrusted text and names for error messages.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "runtime/core/internal_api.h"

namespace raglan {

/// Returns `text` with `\xNN` in place of each byte that belongs to a control character or is not valid
/// UTF-8.
RAGLAN_INTERNAL_API std::string printable(std::string_view text);

/// Returns `printable(text)` in quotes, truncated if it is long.
RAGLAN_INTERNAL_API std::string in_quotes(std::string_view text);

/// "a, b, c", or "none".
RAGLAN_INTERNAL_API std::string listed(const std::vector<std::string_view>& names);

/// Returns "; did you mean NAME?" with the name nearest to `typed`, or an empty string if no name is close.
RAGLAN_INTERNAL_API std::string did_you_mean(std::string_view typed,
                                             const std::vector<std::string_view>& names);

}  // namespace raglan
