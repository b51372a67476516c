// The declared limits in words, for the headers, the help and the pages. Backticks mark names.
#pragma once

#include <string>

#include "generators/interface/emit/code.h"

namespace raglan::gen {

std::string describe(const decl::DTypes& dtypes);
std::string describe(const decl::Ranks& ranks);
std::string describe(const decl::Condition& condition);

/// What an argument is. A part that does not apply is empty.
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

/// In one line, such as "tensor of int32; rank 1 to 9; LoD: required".
std::string describe(const Facts& facts);

/// The argument's own text, and the remark on it.
std::string meaning_of(const auto& argument) {
  const std::string remark = facts_of(argument).remark;
  return remark.empty() ? argument.doc : argument.doc + " " + remark;
}

/// What an initializer fills, and its other names, as sentences.
std::string describe(const decl::Initializer& initializer);

/// The summary, the formula and the rule, as paragraphs of plain text.
void add_rule(Code& code, const std::string& prefix, const decl::Op& op);

}  // namespace raglan::gen
