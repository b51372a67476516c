// Helpers that the parts of the emitter share: how to spell names, types and values in C++.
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
/// Returns the attribute's type in the public C++ interface.
std::string attr_type(const decl::Attr& attr);
std::string parameter_type(const decl::Attr& attr);
std::string input_type(const decl::Input& input);
/// Converts a value from its spelling in a declaration to C++.
std::string attr_value(const decl::Attr& attr, const std::string& value);
/// The attribute as a member of a struct, with its default.
std::string field_of(const decl::Attr& attr);
/// Returns the initializer's struct of options, without comments.
std::string struct_of(const decl::Initializer& initializer);
/// Returns `condition` as a C++ expression, with `prefix` before the attribute's name.
std::string holds(const decl::Op& op, const decl::Condition& condition, const std::string& prefix);

/// Whether the Python function has a `device` argument, because no required input is on the device.
bool takes_device(const decl::Op& op);

}  // namespace raglan::gen
