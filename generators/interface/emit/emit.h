// The text of each file that is generated from the declarations.
#pragma once

#include <filesystem>
#include <map>
#include <string>
#include <vector>

#include "generators/interface/emit/reference_entry.h"

namespace raglan::gen {

using Ops = std::vector<const decl::Op*>;

/// Throws if a declaration contradicts itself.
void validate(const decl::OpFile& file);
/// Throws if it lacks a text or an example, or if a text names what does not exist or repeats a limit.
void validate_prose(const ReferenceEntry& entry);

/// Validates the operators of `file`, and writes their headers and their entry points under `folder`.
void write_operator_file(const decl::OpFile& file, const std::filesystem::path& folder);

// What users include.
std::string public_header(const decl::Op& op);
std::string choices_header(const Ops& ops);
std::string umbrella_header(const Ops& ops);

/// The enums of those operators and of the initializers, by name.
std::map<std::string, const decl::Choices*> choices_of(const Ops& ops);

// The initializers' structs, and the description of their options that the library works from.
std::string initializers_header();
std::string initializers_host_header();

// What a unit's host file implements, and the typed functions that check arguments and call it.
std::string host_header(const decl::OpFile& file);
std::string entry_source(const decl::OpFile& file, const decl::Op& op);

// The C interface. An operator's definitions go in its entry file, so a static link takes both or neither.
std::string c_header(const decl::Op& op);
std::string c_definitions(const decl::Op& op);
std::string c_choices_header(const Ops& ops);
std::string c_umbrella_header(const Ops& ops);
std::string c_initializers_header();
std::string c_initializers_source();
/// The options and the allocating functions, for a page.
std::string c_synopsis(const ReferenceEntry& entry);

// The Python package: the functions of its extension, the module that names them, and that module's stubs.
std::string python_extension_source(const Ops& ops);
std::string python_operators_module(const Ops& ops);
std::string python_operators_stubs(const Ops& ops);
std::string python_initializers_module();
std::string python_docstring(const ReferenceEntry& entry);
/// Such as "clip(x, min, max, *, out=None)".
std::string python_synopsis(const ReferenceEntry& entry);

// Calls by name, and the prose for them.
std::string registry_source(const Ops& ops);
std::string help_page(const ReferenceEntry& entry);
std::string help_source();

}  // namespace raglan::gen
