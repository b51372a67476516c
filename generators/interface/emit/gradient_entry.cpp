// The backward and forward functions of a group of operators, and the header that their host code implements.
// Each function makes the operator's own checks, prepares the tensors as "runtime/gradients/common/host.h"
// says, and calls the host code.
#include <algorithm>

#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/gradient.h"
#include "generators/interface/emit/host.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

using namespace decl;
using Role = BackwardMember::Role;

std::string pass_type(const Op& op) { return camel_case(op.name) + "Pass"; }

/// Returns the expression for whether the backward pass reads the elements of the input or output `name`.
std::string is_needed(const Op& op, const std::string& name) {
  const auto need = std::ranges::find(op.gradient.needs, name, &Need::name);
  if (need == op.gradient.needs.end()) return "false";
  return need->only_when ? holds(op, *need->only_when, "args.") : "true";
}

std::string layout_of(const auto& argument) {
  return needs_contiguous(argument) ? "Preparation::contiguous" : "Preparation::strided";
}

void add_pass(Code& code, const OpFile& file, const Op& op) {
  code.line("struct $ {", pass_type(op));
  for (const BackwardMember& member : backward_members(op)) {
    const char* pattern = member.is_result()           ? "  Wanted<$> $;"
                          : member.role == Role::saved ? "  std::optional<$> $;"
                                                       : "  $ $;";
    code.line(pattern, value_type(member.kind), member.name);
  }
  code.line("  DType callers_dtype;\n};");
  if (has_forward(op)) {
    code.line("$ forward(const Context& context, const ops::$& args);", forward_type(op), args_type(file));
  }
  code.line("void backward(const Context& context, const ops::$& args, $& pass);\n", args_type(file),
            pass_type(op));
}

/// The kernel `NAME_backward` is given the one tensor that the gradient needs, and then the output's
/// gradient.
void add_elementwise_backward(Code& code, const OpFile& file, const Op& op) {
  code.line(
      "void gradients::backward(const Context& context, [[maybe_unused]] const ops::$& args, $& pass) {",
      args_type(file), pass_type(op));
  code.line("  const Tensor& g = pass.out_grad;");
  code.line("  pass.x_grad = mapped(context, kernels::$_backward(g.dtype()), {$, g}, g, {$});\n}\n", op.name,
            op.gradient.needs.at(0).name == "out" ? "pass.out" : "args.x",
            join(op.attrs, ", ", [](const Attr& attr) { return format("args.$.bits", attr.name); }));
}

/// Emits the start of the function `NAME_suffix`: the checks and the plan.
void add_preamble(Code& code, const Op& op, const std::string& suffix) {
  code.line("  using namespace raglan::gradients;\n  return guarded(\"$_$\", [&] {", op.name, suffix);
  code.line("  const auto args = of_$::checked_args($);", op.name, Signatures(op).arguments());
  add_device_checks(code, op);
  code.line("  const auto planned = ops::plan($args);", op.form == Form::data_dependent ? "context, " : "");
  for (const Output& output : op.outputs) {
    if (needs_contiguous(output)) {
      code.line("  check_extents(\"$\", $);", output.name, planned_spec(op, output));
    }
  }
}

void add_prepared_args(Code& code, const OpFile& file, const Op& op, bool reads_all) {
  std::vector<std::string> fields;
  for (const Input& input : op.inputs) {
    const bool is_as_given = input.kind == Kind::rank_table || input.place != Place::device;
    fields.push_back((is_as_given ? "args." : "prepared_") + input.name);
    if (is_as_given) continue;
    const std::string form = input.name == op.gradient.sparse ? "Preparation::as_given" : layout_of(input);
    const std::string is_read = reads_all || !may_be_float(op, input) ? "true" : is_needed(op, input.name);
    code.line("  const auto prepared_$ = prepared(context, args.$, $ ? $ : Preparation::unread);", input.name,
              input.name, is_read, form);
  }
  for (const Attr& attr : op.attrs) fields.push_back("args." + attr.name);
  if (is_given_name(file)) fields.emplace_back("args.op");
  if (is_given_kernel(file)) fields.emplace_back("args.kernel");
  code.line("  const ops::$ prepared_args{$};", args_type(file), join(fields));
}

void add_forward(Code& code, const OpFile& file, const Op& op) {
  code.line("$ {", forward_signature(op, false));
  add_preamble(code, op, "forward");
  add_prepared_args(code, file, op, true);
  code.line("  auto results = forward(context, prepared_args);");
  for (const Output& output : op.outputs) {
    code.line("  results.$ = to_owned_result(context, std::move(results.$), $);", output.name, output.name,
              planned_spec(op, output));
  }
  code.line("  record_use(results.saved, gpu::Use::new_output);\n  return results;\n}); }\n");
}

/// Returns the expression for a member of the pass.
std::string value_of(const Op& op, const BackwardMember& member) {
  const std::string given = "given." + member.name;
  if (member.role == Role::saved) return format("checked_saved(context, $)", given);
  if (member.role == Role::table_rows) return format("wanted_rows($, given.$_grad)", given, member.of);
  if (member.role == Role::input_grad) return format("wanted(\"$\", $, args.$)", member.of, given, member.of);
  const Output& output = *std::ranges::find(op.outputs, member.of, &Output::name);
  const std::string checked = format("like_output(context, \"$\", @, $, $)", member.name,
                                     planned_spec(op, output), layout_of(output));
  const auto with = [&](const std::string& value) { return join(split(checked, '@'), value); };
  if (member.role == Role::output_grad) return with(given);
  const Signatures functions(op);
  return format("$ ? $ : Tensor()", is_needed(op, member.of),
                with(format("$ ? *$ : without_subject(raglan::$($, context))$", given, given, op.name,
                            functions.arguments(), functions.outputs.size() > 1 ? "." + member.of : "")));
}

void add_backward(Code& code, const OpFile& file, const Op& op) {
  const std::vector<BackwardMember> members = backward_members(op);
  std::vector<std::string> output_grads;
  std::vector<BackwardMember> results;
  for (const BackwardMember& member : members) {
    if (member.role == Role::output_grad) output_grads.push_back(member.name);
    if (member.is_result()) results.push_back(member);
  }

  code.line("$ {\n  const auto& given = gradients;", backward_signature(op, false));
  add_preamble(code, op, "backward");
  code.line(R"(  if (!given.$) refuse(StatusCode::invalid_argument, "no gradient is given, expected $");)",
            join(output_grads, " && !given."), one_of(output_grads));
  code.line("  $ pass{$,\n      dtype_in($)};", pass_type(op),
            join(members, ",\n      ", [&](const BackwardMember& member) { return value_of(op, member); }),
            planned_spec(op, op.outputs[0]));
  code.line("  if (!pass.$) return;", join(results, " && !pass.", &BackwardMember::name));
  add_prepared_args(code, file, op, false);
  code.line("  backward(context, prepared_args, pass);");
  for (const BackwardMember& member : results) {
    if (member.role == Role::table_rows) continue;
    code.line("  finish(context, pass.$, args.$$);", member.name, member.of,
              member.of == op.gradient.sparse ? format(", pass.$_rows", member.of) : "");
  }
  for (const BackwardMember& member : results) code.line("  pass.$.hand_over();", member.name);
  code.line("}); }\n");
}

void for_each_gradient(const std::vector<OpFile>& files, const auto& visit) {
  for (const OpFile& file : files) {
    for (const Op* op : file.ops) {
      if (op->gradient.exists()) visit(file, *op);
    }
  }
}

std::string gradients_host_header(const std::vector<OpFile>& files) {
  Code code = header_file();
  for (const OpFile& file : files) code.line("#include \"host/$.h\"", file.name);
  code.line("#include \"runtime/gradients/common/host.h\"\n\nnamespace raglan::gradients {\n");
  for_each_gradient(files, [&](const OpFile& file, const Op& op) { add_pass(code, file, op); });
  return code.line("}  // namespace raglan::gradients").text();
}

std::string gradients_source(const std::vector<OpFile>& files) {
  Code code = source_file().line("#include \"host/$_gradients.h\"", files.at(0).group);
  for_each_gradient(files, [&](const OpFile& file, const Op& op) {
    if (is_given_kernel(file)) code.line("#include \"kernels/$.h\"", op.name);
    if (op.form == Form::elementwise) code.line("#include \"kernels/$_backward.h\"", op.name);
  });
  code.line("#include \"runtime/gradients/common/entry.h\"\n\nnamespace raglan {\n");
  for_each_gradient(files, [&](const OpFile& file, const Op& op) {
    code.line("namespace {\nnamespace of_$ {", op.name);
    add_checked_args(code, file, op);
    code.line("}  // namespace of_$\n}  // namespace\n", op.name);
    if (op.form == Form::elementwise) add_elementwise_backward(code, file, op);
    if (has_forward(op)) add_forward(code, file, op);
    add_backward(code, file, op);
  });
  std::string source = code.line("}  // namespace raglan").text();
  for_each_gradient(files, [&](const OpFile&, const Op& op) { source += c_gradient_definitions(op); });
  return source;
}

}  // namespace

void write_gradient_files(const std::vector<OpFile>& group, const std::filesystem::path& folder) {
  const std::string name = group.at(0).group + "_gradients";
  write_if_changed(folder / "host" / (name + ".h"), gradients_host_header(group));
  write_if_changed(folder / "entries" / (name + ".cpp"), gradients_source(group));
}

}  // namespace raglan::gen
