#pragma once

#include <raglan/context.h>

#include <iosfwd>
#include <string>
#include <string_view>

namespace raglan::tool {

/// Runs one call written in JSON. Returns its outputs or an error, as JSON with no line break.
std::string evaluate(std::string_view line, const Context& context);

/// Answers each line that is not blank, as soon as it is read.
void evaluate_lines(std::istream& calls, std::ostream& answers, const Context& context);

}  // namespace raglan::tool
