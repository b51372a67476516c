// The text of each file that is generated from the declarations.
#pragma once

#include <map>
#include <string>
#include <vector>

#include "generators/declaration/op.h"

namespace raglan::gen {

using Ops = std::vector<const decl::Op*>;

/// Throws if a declaration contradicts itself or leaves something out.
void validate(const decl::Unit& unit);

// What users include.
std::string public_header(const decl::Op& op);
std::string choices_header(const Ops& ops);
std::string umbrella_header(const Ops& ops);

/// The enums of those operators and of the initializers, by name.
std::map<std::string, const decl::Choices*> choices_of(const Ops& ops);

// The initializers' structs, and the description of their options that the library works from.
std::string initializers_header();
std::string initializers_host_header();
std::string name_of(const decl::Initializer& initializer);

// What a unit's host file implements, and the typed functions that check arguments and call it.
std::string host_header(const decl::Unit& unit);
std::string entry_source(const decl::Unit& unit, const decl::Op& op);

// Calls by name, and the prose for them.
std::string registry_source(const Ops& ops);
std::string help_source(const std::vector<decl::Unit>& units);

/// The argument's type and limits in words, such as "float32 or float64, rank 1 to 9, with a LoD".
std::string describe(const decl::Input& input);
std::string describe(const decl::Attr& attr);
std::string describe(const decl::Output& output);
std::string describe(const decl::DTypes& dtypes);
std::string describe(const decl::Condition& condition);

}  // namespace raglan::gen
