// The typed functions of an operator, and the options that they take.
#pragma once

#include <string>
#include <variant>
#include <vector>

#include "generators/interface/emit/code.h"

namespace raglan::gen {

using Option = std::variant<const decl::Input*, const decl::Attr*, const decl::Output*>;

/// Returns the options in the order of the struct's members, which is the order in which they were added.
std::vector<Option> options_of(const decl::Op& op);
bool has_options(const decl::Op& op);
std::string options_type(const decl::Op& op);
void add_options(Code& code, const decl::Op& op, bool with_comments);

std::vector<decl::Output> optional_outputs(const decl::Op& op);

/// The three functions that share a name and arguments: one allocates, one writes into the caller's tensors,
/// and one returns the specs.
struct Signatures {
  /// The operator's main functions or, given `extra`, the `_with_` functions that also return that output.
  explicit Signatures(const decl::Op& op, const decl::Output* extra = nullptr);
  /// The functions that an operator had before it gained its first option.
  static Signatures without_options(const decl::Op& op);

  /// The three C++ signatures. Declarations are `with_defaults` for their arguments, and definitions are not.
  [[nodiscard]] std::string allocating(bool with_defaults) const;
  [[nodiscard]] std::string into(bool with_defaults) const;
  [[nodiscard]] std::string spec(bool with_defaults) const;
  /// The required inputs and attributes, and the options.
  [[nodiscard]] std::string parameters(bool with_defaults) const;
  /// The names of those parameters, as the arguments of a call.
  [[nodiscard]] std::string arguments() const;

  const decl::Op& op;
  const decl::Output* extra;
  bool takes_options;
  std::vector<decl::Output> outputs{};
  std::string name;
  std::string c_name;  ///< C has no overloads, so gaining a first option adds `_with_options` to this name.
  std::string values;  ///< The type that holds the outputs.
  std::string specs;   ///< The type that holds their specs.
};

/// False for the overloads that came with a first option, whose result types are already declared.
inline bool is_first_of_its_name(const Signatures& functions) { return functions.c_name == functions.name; }

/// Emits the struct that holds several outputs.
void add_outputs(Code& code, const Signatures& functions);

/// Returns every set of functions that the C++ and C interfaces have for `op`.
std::vector<Signatures> signatures_of(const decl::Op& op);

}  // namespace raglan::gen
