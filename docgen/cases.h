#pragma once

#include "docgen/notation.h"
#include "generators/interface/emit/reference_entry.h"

namespace raglan::docgen {

/// One call that a reference page shows: an example, an edge case or a refusal.
struct Case {
  enum class Role { example, edge_case, refusal };

  Role role;
  std::string id;  ///< The name of its snippet, and of its picture.
  std::string title, note;
  Script script;
};

/// Returns the declared cases, plus a generated refusal for each declared limit. Throws if some input or
/// attribute appears in no declared case.
std::vector<Case> cases_of(const gen::ReferenceEntry& entry);

/// Returns the operator that the entry's cases call. For an initializer, that is `initialize`.
const decl::Op& operator_of(const gen::ReferenceEntry& entry);

}  // namespace raglan::docgen
