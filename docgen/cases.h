#pragma once

#include "docgen/notation.h"
#include "generators/interface/emit/reference_entry.h"

namespace raglan::docgen {

/// A call that a page shows.
struct Case {
  enum class Role { example, edge_case, refusal };

  Role role;
  std::string id;  ///< The name of its snippet, and of its picture.
  std::string title, note;
  Script script;
};

/// Those that are declared, and a refusal for each declared limit. Throws if none shows some attribute.
std::vector<Case> cases_of(const gen::ReferenceEntry& entry);

/// The operator that the topic's cases call.
const decl::Op& operator_of(const gen::ReferenceEntry& entry);

}  // namespace raglan::docgen
