#pragma once

#include <string>
#include <string_view>

namespace raglan::gen {

/// A declaration's formula, for a terminal or a comment. Throws on LaTeX that it does not know.
std::string plain_formula(std::string_view formula);

/// The same as true LaTeX, with the names that were between backticks in a typewriter face.
std::string latex_formula(std::string_view formula);

}  // namespace raglan::gen
