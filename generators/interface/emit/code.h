// The vocabulary that the parts of the emitter share: names, C++ types, and a buffer for lines of code.
#pragma once

#include <string>
#include <string_view>
#include <vector>

#include "generators/interface/schema/op.h"
#include "generators/interface/text/text.h"

namespace raglan::gen {

/// The start of a generated file.
Code header_file();
Code source_file();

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

}  // namespace raglan::gen
