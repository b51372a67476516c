// The functions that an operator's declared gradient gives it, and the struct that the backward one takes.
#pragma once

#include <string>
#include <vector>

#include "generators/interface/emit/code.h"

namespace raglan::gen {

bool may_be_float(const decl::Op& op, const decl::Input& input);
bool may_be_float(const decl::Op& op, const decl::Output& output);

/// A member of the struct that `NAME_backward` takes.
struct BackwardMember {
  enum class Role { output_grad, output, saved, input_grad, table_rows };

  Role role;
  std::string name;
  std::string of;  ///< The input or the output that it belongs to.
  decl::Kind kind = decl::Kind::tensor;
  int since = 0;
  std::string doc;

  /// Whether the backward pass writes it, rather than reads it.
  [[nodiscard]] bool is_result() const { return role == Role::input_grad || role == Role::table_rows; }
};

/// Returns the members in the order in which they were added, so that a new one never moves an old one.
std::vector<BackwardMember> backward_members(const decl::Op& op);

std::string backward_type(const decl::Op& op);
std::string backward_signature(const decl::Op& op, bool with_defaults);

/// `NAME_forward` exists if the operator saves values for its backward pass.
inline bool has_forward(const decl::Op& op) { return !op.gradient.saves.empty(); }
/// The names of what `NAME_forward` returns: the outputs, and then `saved`.
std::vector<std::string> forward_results(const decl::Op& op);
std::string forward_type(const decl::Op& op);
std::string forward_signature(const decl::Op& op, bool with_defaults);

/// Emits the structs and the functions, as a header declares them.
void add_gradient_declarations(Code& code, const decl::Op& op, bool with_comments);

/// The declared rule, and what the backward pass reads. For an operator with no gradient it gives the reason,
/// and is empty if no input is a float.
std::string describe_gradient(const decl::Op& op);

}  // namespace raglan::gen
