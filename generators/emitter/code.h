// The vocabulary that the parts of the emitter share: names, C++ types, and a buffer for lines of code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "generators/declaration/op.h"
#include "generators/text.h"

namespace raglan::gen {

class Code {
 public:
  /// Adds `pattern` as a line, with each `$` replaced by the next of `values`.
  Code& line(std::string_view pattern, const auto&... values) {
    return add(pattern, {std::string(values)...});
  }
  /// Adds `prose` wrapped, with `prefix` before each line.
  Code& paragraph(const std::string& prefix, const std::string& prose);

  [[nodiscard]] const std::string& text() const { return text_; }

 private:
  Code& add(std::string_view pattern, const std::vector<std::string>& values);

  std::string text_;
};

/// The start of a generated file.
Code header_file();
Code source_file();

std::string camel_case(const std::string& snake_case);
std::string string_literal(const std::string& text);
/// "a", "a or b", "a, b or c".
std::string one_of(std::vector<std::string> words);

std::string value_type(decl::Kind kind);
std::string spec_type(decl::Kind kind);
/// As the caller gives it.
std::string attr_type(const decl::Attr& attr);
std::string parameter_type(const decl::Attr& attr);
std::string input_type(const decl::Input& input);
/// A value as a declaration writes it, in C++.
std::string attr_value(const decl::Attr& attr, const std::string& value);
/// The attribute as a member of a struct, with its default.
std::string field_of(const decl::Attr& attr);
/// Its options, with no comments.
std::string struct_of(const decl::Initializer& initializer);
/// `condition` in C++, given how to spell the attribute.
std::string holds(const decl::Op& op, const decl::Condition& condition, const std::string& prefix);

/// Whether Python is told the device by name, since there need be no tensor to tell it.
bool takes_device(const decl::Op& op);

bool has_options(const decl::Op& op);
std::string options_type(const decl::Op& op);
void add_options(Code& code, const decl::Op& op, bool with_comments);

/// The typed functions for one set of outputs: the main one alone, or with the extra ones.
struct Signatures {
  Signatures(const decl::Op& op, bool with_extras, bool with_defaults);

  std::vector<decl::Output> outputs;
  std::string name;        ///< Of the function that allocates.
  std::string values;      ///< The type that holds the outputs,
  std::string specs;       ///< and the one that holds their specs.
  std::string parameters;  ///< Inputs, required attributes and options,
  std::string arguments;   ///< and their names.
  std::string allocating;
  std::string into;
  std::string spec;
};

/// The struct that holds several outputs.
void add_outputs(Code& code, const Signatures& functions);

std::vector<Signatures> signatures_of(const decl::Op& op, bool with_defaults);

}  // namespace raglan::gen
