#pragma once

#include <string>
#include <string_view>

namespace raglan::text {

/// The text in a file of under 2 GiB, as UTF-8. ICU detects the encoding; a build without it reads only
/// UTF-8.
std::string decode(std::string_view bytes);

}  // namespace raglan::text
