// How an argument is spelled in C, and how it becomes its C++ value.
#pragma once

#include <string>
#include <vector>

#include "generators/interface/schema/op.h"

namespace raglan::gen {

struct CArgument {
  /// A parameter, or a member of the options. A list takes two.
  struct Part {
    std::string type;
    std::string name;
    std::string default_value;
  };

  std::string name;
  std::string doc;
  bool required;
  std::vector<Part> parts{};
  std::string value{};     ///< The C++ expression that gives its value.
  std::string is_given{};  ///< For an optional argument, the C++ test of whether the caller gave it.
  bool is_output = false;
};

CArgument in_c(const decl::Input& input);
CArgument in_c(const decl::Attr& attr);
/// An optional output, which is a member of the options.
CArgument in_c(const decl::Output& output);

std::string c_handle(decl::Kind kind);
std::string c_spec_handle(decl::Kind kind);
/// Returns the C name of an enum, such as "raglan_pool_type".
std::string c_type(const decl::Choices& choices);
std::string upper_case(std::string text);

}  // namespace raglan::gen
