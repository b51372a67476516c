#pragma once

#include <set>
#include <string>
#include <vector>

#include "generators/interface/schema/op.h"

namespace raglan::gen {

inline const std::string initializer_family = "initializers";

/// What has a help text and a page. An initializer appears as an operator whose attributes are its options.
struct ReferenceEntry {
  std::string family;
  decl::Op op;
  const decl::Initializer* initializer = nullptr;
};

/// Every operator, and then every initializer.
const std::vector<ReferenceEntry>& all_entries();
/// Null if there is none.
const ReferenceEntry* entry_named(const std::string& name);

/// Its arguments, their choices and their parts. An initializer has those of `initialize` too.
std::set<std::string> names_in(const ReferenceEntry& entry);

/// As in a spec.
std::string name_of(const decl::Initializer& initializer);
ReferenceEntry entry_of(const decl::Initializer& initializer);

}  // namespace raglan::gen
