#include "generators/interface/emit/gradient.h"

#include <algorithm>

#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

using namespace decl;
using Role = BackwardMember::Role;

/// The `RAGLAN_C_API_VERSION` that brought gradients.
constexpr int first_version = 2;

std::string signature_end(const Op& op, bool with_defaults) {
  return format("$,\n    const Context& context$) noexcept", Signatures(op).parameters(with_defaults),
                with_defaults ? " = Context::shared()" : "");
}

std::string describe_needs(const Op& op) {
  std::vector<std::string> always;
  std::string sometimes;
  for (const Need& need : op.gradient.needs) {
    if (need.only_when) {
      sometimes += format(" It also reads the elements of `$` when $.", need.name, describe(*need.only_when));
    } else {
      always.push_back("`" + need.name + "`");
    }
  }
  if (always.empty()) {
    return "The backward pass reads g. Of the float inputs, it needs only the shapes and LoDs." + sometimes;
  }
  const std::string last = always.back();
  always.back() = "";
  return format("Of the float tensors, the backward pass reads g$ and $.$",
                join(always, "", [](const std::string& name) { return name.empty() ? name : ", " + name; }),
                last, sometimes);
}

}  // namespace

bool may_be_float(const Op& op, const Input& input) {
  if (input.kind == Kind::rank_table) return false;
  if (input.same_dtype_as.empty()) return std::ranges::any_of(input.dtypes, is_float);
  return may_be_float(op, *std::ranges::find(op.inputs, input.same_dtype_as, &Input::name));
}

bool may_be_float(const Op& op, const Output& output) {
  if (output.dtype) return is_float(*output.dtype);
  const auto input = std::ranges::find(op.inputs, output.dtype_of, &Input::name);
  return input == op.inputs.end() || may_be_float(op, *input);
}

std::vector<BackwardMember> backward_members(const Op& op) {
  std::vector<BackwardMember> members;
  for (const Output& output : op.outputs) {
    if (!may_be_float(op, output)) continue;
    members.push_back({Role::output_grad, output.name + "_grad", output.name, output.kind, output.since,
                       format("The gradient of `$`, in its dtype and shape.", output.name)});
  }
  if (members.size() > 1) {
    for (BackwardMember& member : members) member.doc += " It is zeros if it is left out.";
  }
  for (const Output& output : op.outputs) {
    if (std::ranges::count(op.gradient.needs, output.name, &Need::name) == 0) continue;
    members.push_back(
        {Role::output, output.name, output.name, output.kind, output.since,
         format("The `$` that `$` gave. If it is left out, it is computed again from the inputs.",
                output.name, op.name)});
  }
  if (has_forward(op)) {
    members.push_back(
        {Role::saved, "saved", "", Kind::tensor, 0,
         format("What `$_forward` saved for these arguments, on this device. If it is left out, it "
                "is computed again.",
                op.name)});
  }
  for (const Input& input : op.inputs) {
    if (!may_be_float(op, input)) continue;
    members.push_back({Role::input_grad, input.name + "_grad", input.name, input.kind, input.since,
                       format("Where to put the gradient of `$`, if it is wanted.", input.name)});
    if (input.name != op.gradient.sparse) continue;
    members.push_back(
        {Role::table_rows, input.name + "_rows", input.name, Kind::tensor, input.since,
         format("If this is set, the gradient is sparse. This gets the numbers of the rows of `$` "
                "that were used, as `int64` in rising order, and `$_grad` gets only those rows.",
                input.name, input.name)});
  }
  std::ranges::stable_sort(
      members, {}, [](const BackwardMember& member) { return std::max(member.since, first_version); });
  return members;
}

std::string backward_type(const Op& op) { return camel_case(op.name) + "Backward"; }

std::string backward_signature(const Op& op, bool with_defaults) {
  return format("Status $_backward(\n    const $& gradients, $", op.name, backward_type(op),
                signature_end(op, with_defaults));
}

std::vector<std::string> forward_results(const Op& op) {
  std::vector<std::string> names(op.outputs.size());
  std::ranges::transform(op.outputs, names.begin(), &Output::name);
  names.emplace_back("saved");
  return names;
}

std::string forward_type(const Op& op) { return camel_case(op.name) + "ForwardOutputs"; }

std::string forward_signature(const Op& op, bool with_defaults) {
  return format("Result<$> $_forward(\n    $", forward_type(op), op.name, signature_end(op, with_defaults));
}

void add_gradient_declarations(Code& code, const Op& op, bool with_comments) {
  const auto comment = [&](const std::string& indent, const std::string& text) {
    if (with_comments) code.paragraph(indent + "/// ", text);
  };
  const char* exported = with_comments ? "RAGLAN_API " : "";
  if (has_forward(op)) {
    code.line("struct $ {\n  Tensor $;\n};\n", forward_type(op), join(forward_results(op)));
    comment("", format("Computes the outputs of `$`, and saves $ for `$_backward`.", op.name,
                       op.gradient.saves, op.name));
    code.line("$$;\n", exported, forward_signature(op, true));
  }
  code.line("struct $ {", backward_type(op));
  for (const BackwardMember& member : backward_members(op)) {
    comment("  ", member.doc);
    code.line(member.is_result() ? "  $* $ = nullptr;" : "  std::optional<$> ${};", value_type(member.kind),
              member.name);
  }
  code.line("};\n");
  comment("", format("Computes the gradients of the inputs of `$`, in new tensors. A refused call changes "
                     "nothing. $",
                     op.name, describe_gradient(op)));
  code.line("$$;\n", exported, backward_signature(op, true));
}

std::string describe_gradient(const Op& op) {
  const Gradient& gradient = op.gradient;
  if (gradient.exists()) {
    return "Here g is the gradient of an output. " + gradient.rule + " " + describe_needs(op) +
           (has_forward(op) ? format(" For the backward pass, `$_forward` saves $.", op.name, gradient.saves)
                            : "");
  }
  if (std::ranges::none_of(op.inputs, [&](const Input& input) { return may_be_float(op, input); })) return "";
  return "This operator has no gradient. " +
         (gradient.none.empty() ? "No output is a float." : gradient.none);
}

}  // namespace raglan::gen
