// How the generated Python files spell parameters and their types.
#pragma once

#include "generators/interface/emit/code.h"

namespace raglan::gen {

struct Parameter {
  std::string name;
  std::string type;
  std::string default_value{};  ///< Empty if it is required.
};

std::string taken_type(decl::Kind kind);
std::string given_type(decl::Kind kind);

/// The parameters of the operator's function, in their order.
std::vector<Parameter> parameters_of(const decl::Op& op);
/// Such as "(x, min, max, *, out=None)".
std::string parameter_list(const std::vector<Parameter>& parameters, std::size_t positional, bool with_types);

inline Code python_file() { return Code().line("# Generated from the operator declarations. Do not edit."); }

}  // namespace raglan::gen
