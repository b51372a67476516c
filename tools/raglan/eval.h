#pragma once

#include <raglan/context.h>

#include <iosfwd>
#include <string>
#include <string_view>

namespace raglan::tool {

/// The answer to one call in JSON: its outputs, or an error. Neither has a line break.
std::string evaluate(std::string_view line, const Context& context);

/// Answers each line that is not blank, as it comes.
void evaluate_lines(std::istream& calls, std::ostream& answers, const Context& context);

}  // namespace raglan::tool
