#pragma once

#include <set>
#include <string>
#include <vector>

#include "generators/interface/schema/op.h"

namespace raglan::gen {

inline const std::string initializer_group = "initializers";

/// An operator or an initializer, each of which has a help text and a reference page. An initializer is
/// represented as an operator whose attributes are the initializer's options.
struct ReferenceEntry {
  std::string group;
  decl::Op op;
  const decl::Initializer* initializer = nullptr;
};

/// Every operator, and then every initializer.
const std::vector<ReferenceEntry>& all_entries();
/// Returns null if no entry has that name.
const ReferenceEntry* entry_named(const std::string& name);

/// Returns the names of the entry's arguments, of their enum values, and of a rank table's parts. For an
/// initializer, the names from `initialize` are included.
std::set<std::string> names_in(const ReferenceEntry& entry);

/// Returns the initializer's name in a spec, which is its type name in lower case.
std::string name_of(const decl::Initializer& initializer);
ReferenceEntry entry_of(const decl::Initializer& initializer);

}  // namespace raglan::gen
