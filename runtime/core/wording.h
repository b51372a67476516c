// Putting text from outside into a message.
#pragma once

#include <string>
#include <string_view>
#include <vector>

namespace raglan {

/// `text`, with `\xNN` for each byte of a control character and each that is not UTF-8.
std::string printable(std::string_view text);

/// Printable, in quotes, and cut short if it is long.
std::string in_quotes(std::string_view text);

/// "a, b, c", or "none".
std::string listed(const std::vector<std::string_view>& names);

/// "; did you mean NAME?" with the name nearest to `typed`, or nothing if none is at all like it.
std::string did_you_mean(std::string_view typed, const std::vector<std::string_view>& names);

}  // namespace raglan
