#include "generators/compiler/gpu/back_ends.h"

namespace raglan::gen {

using Halide::Internal::Call;

std::string compact(const std::string& text) {
  std::string result;
  for (const std::string& whole : Halide::Internal::split_string(text, "\n")) {
    std::string line = whole.substr(0, whole.find("//"));
    const std::size_t first = line.find_first_not_of(" \t");
    if (first == std::string::npos) continue;
    line = line.substr(first, line.find_last_not_of(" \t") + 1 - first);
    // Halide's `replace_all` takes quadratic time, so it gets one line at a time.
    for (const auto& [loose, tight] : {std::pair(" \t", " "), {" = ", "="}, {", ", ","}}) {
      line = Halide::Internal::replace_all(line, loose, tight);
    }
    result += line + '\n';
  }
  return result;
}

Halide::Expr through_float64(const Call* call, const std::string& prefix,
                             std::vector<Halide::Expr> arguments) {
  const std::string name = call->name.substr(0, call->name.size() - (call->type.bits() == 32 ? 1 : 0));
  for (Halide::Expr& argument : arguments) argument = Halide::cast<double>(argument);
  return Halide::cast(call->type, Call::make(Halide::Float(64), prefix + name, arguments, Call::PureExtern));
}

}  // namespace raglan::gen
