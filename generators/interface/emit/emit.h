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
/// Throws if an operator that could have a gradient declares neither one nor a reason, or declares it
/// wrongly.
void validate_gradient(const decl::Op& op);
/// Throws if the entry lacks a description or an example, or if its text names something that does not exist,
/// or states a rank or a default.
void validate_prose(const ReferenceEntry& entry);

/// Validates the operators of `file`, and writes their headers and their entry points under `folder`.
void write_operator_file(const decl::OpFile& file, const std::filesystem::path& folder);

/// Writes the backward functions of one group's operators, and the header for their host code.
void write_gradient_files(const std::vector<decl::OpFile>& group, const std::filesystem::path& folder);

// The public C++ headers.
std::string public_header(const decl::Op& op);
std::string choices_header(const Ops& ops);
std::string umbrella_header(const Ops& ops);

/// Returns the enums that `ops` and the initializers use, by name.
std::map<std::string, const decl::Choices*> choices_of(const Ops& ops);

// The initializers' structs, and the internal header that describes their options to the library.
std::string initializers_header();
std::string initializers_host_header();

// The header that an operator's host code implements, and the typed functions that check arguments and call
// that code.
std::string host_header(const decl::OpFile& file);
std::string entry_source(const decl::OpFile& file, const decl::Op& op);

// The C interface. An operator's C and C++ functions share one source file, so a static link takes both or
// neither.
std::string c_header(const decl::Op& op);
std::string c_definitions(const decl::Op& op);
std::string c_gradient_definitions(const decl::Op& op);
std::string c_choices_header(const Ops& ops);
std::string c_umbrella_header(const Ops& ops);
std::string c_initializers_header();
std::string c_initializers_source();
/// The options and the allocating functions, for a page.
std::string c_synopsis(const ReferenceEntry& entry);

// The Python package: the functions of its extension, the module that exports them, and that module's stubs.
std::string python_extension_source(const Ops& ops);
std::string python_operators_module(const Ops& ops);
std::string python_operators_stubs(const Ops& ops);
std::string python_gradients_source(const Ops& ops);
std::string python_gradients_module(const Ops& ops);
std::string python_gradients_stubs(const Ops& ops);
std::vector<std::string> gradient_functions(const Ops& ops);
// Each of these starts with the function's signature, as Python reads it from a built-in function.
std::string python_forward_doc(const decl::Op& op);
std::string python_backward_doc(const decl::Op& op);
/// The functions of `raglan.torch`, each with the part of its declaration that autograd needs.
std::string python_torch_functions(const Ops& ops);
std::string python_initializers_module();
std::string python_docstring(const ReferenceEntry& entry);
/// Such as "clip(x, min, max, *, out=None)".
std::string python_synopsis(const ReferenceEntry& entry);

// The registry, which calls operators by name, and the text of `raglan help`.
std::string registry_source(const Ops& ops);
std::string help_page(const ReferenceEntry& entry);
std::string help_source();

}  // namespace raglan::gen
