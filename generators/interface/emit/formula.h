#pragma once

#include <string>
#include <string_view>

namespace raglan::gen {

/// Converts a declaration's formula to plain text, for a terminal or a comment. Throws on unsupported LaTeX.
std::string plain_formula(std::string_view formula);

/// Converts a declaration's formula to standard LaTeX, with the names in backticks set in a typewriter face.
std::string latex_formula(std::string_view formula);

}  // namespace raglan::gen
