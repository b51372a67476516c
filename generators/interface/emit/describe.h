// The declared limits in words, for the headers, the help and the pages. Backticks mark names.
#pragma once

#include <string>

#include "generators/interface/emit/code.h"

namespace raglan::gen {

std::string describe(const decl::DTypes& dtypes);
std::string describe(const decl::Ranks& ranks);
std::string describe(const decl::Condition& condition);

/// An argument's declared properties, in words. A member that does not apply is empty.
struct Facts {
  std::string type;
  std::string shape{};
  std::string lod{};
  std::string default_value{};  ///< An attribute's default, "optional" or "required".
  std::string remark{};         ///< Whole sentences.
};

Facts facts_of(const decl::Input& input);
Facts facts_of(const decl::Attr& attr);
Facts facts_of(const decl::Output& output);

/// Joins the facts into one line, such as "tensor of int32; rank 1 to 9; LoD: required".
std::string describe(const Facts& facts);

/// Returns the argument's declared description, followed by any generated remark.
std::string meaning_of(const auto& argument) {
  const std::string remark = facts_of(argument).remark;
  return remark.empty() ? argument.doc : argument.doc + " " + remark;
}

/// Returns sentences that give the ranks and dtypes that an initializer fills, and its aliases.
std::string describe(const decl::Initializer& initializer);

/// Adds the summary, the formula and the rule, as paragraphs of plain text.
void add_rule(Code& code, const std::string& prefix, const decl::Op& op);

}  // namespace raglan::gen
