#pragma once

#include <string>
#include <string_view>

namespace raglan::text {

/// Converts the text of a file under 2 GiB to UTF-8. ICU detects the encoding; a build without ICU reads only
/// UTF-8.
std::string decode(std::string_view bytes);

}  // namespace raglan::text
