#include <algorithm>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/gradient.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

using namespace decl;

/// Returns the expression that reads the attribute from the call, as its C++ type.
std::string read(Attr attr) {
  const std::string name = string_literal(attr.name);
  if (attr.type == AttrType::choice) {
    std::vector<std::string> entries;
    for (const auto& [word, means] : attr.choices->spellings()) {
      entries.push_back("{\"" + word + "\", " + std::to_string(attr.choices->number_of(means)) + "}");
    }
    return attr.choices->type + "(call.choice(" + name + ", {" + join(entries) + "}))";
  }
  attr.optional = false;
  const bool is_list = attr.type == AttrType::integer_list;
  return "call.attr<" + (is_list ? "std::vector<std::int64_t>" : attr_type(attr)) + ">(" + name + ")";
}

/// Returns the condition under which an optional output exists. Except in the `into` form, a call by name
/// returns every optional output that exists for its attributes.
std::string exists(const Op& op, const Output& output) {
  if (!output.only_when) return "true";
  const Attr& attr = *std::ranges::find(op.attrs, output.only_when->attr, &Attr::name);
  return holds(op, *output.only_when, attr.required() ? "" : "options.");
}

void add_calls(Code& code, const Op& op) {
  const Signatures functions(op);
  const std::vector<Output> optional = optional_outputs(op);
  const std::string arguments = functions.arguments();
  const std::string spec_arguments = arguments + (op.form == Form::data_dependent ? ", context" : "");
  const std::string results = join(functions.outputs, ", ", [&](const Output& output) {
    return format(R"({"$", $})", output.name,
                  functions.outputs.size() == 1 ? "*result" : "result->" + output.name);
  });
  const auto add_call = [&](const std::string& call) {
    code.line("    const auto result = $;\n    if (!result) return result.status();", call);
    code.line("    call.outputs = {$};", results);
  };

  code.line("  if (form == Form::allocate) {");
  for (const Output& output : optional) {
    code.line("    Tensor $;\n    if ($) options.$ = &$;", output.name, exists(op, output), output.name,
              output.name);
  }
  add_call(format("$($, context)", op.name, arguments));
  for (const Output& output : optional) {
    code.line(R"(    if (options.$) call.outputs["$"] = $;)", output.name, output.name, output.name);
  }
  code.line("    return {};\n  }\n  if (form == Form::spec) {");
  add_call(format("$_spec($)", op.name, spec_arguments));
  for (const Output& output : optional) {
    code.line("    if ($) {\n      const auto specs = $_spec($);", exists(op, output),
              Signatures(op, &output).name, spec_arguments);
    code.line("      if (!specs) return specs.status();\n      call.outputs[\"$\"] = specs->$;\n    }",
              output.name, output.name);
  }
  code.line("    return {};\n  }");
  const auto destination = [](const Output& output) {
    return format(R"(call.output<$>("$"))", value_type(output.kind), output.name);
  };
  for (const Output& output : optional) {
    code.line(R"(  if (call.outputs.contains("$")) options.$ = &$;)", output.name, output.name,
              destination(output));
  }
  code.line("  return $_into($, $, context);", op.name, join(functions.outputs, ", ", destination),
            arguments);
}

void add_backward_call(Code& code, const Op& op) {
  using Role = BackwardMember::Role;
  if (!op.gradient.exists()) return;
  code.line("  if (form == Form::backward) {\n    $ gradients;", backward_type(op));
  for (const BackwardMember& member : backward_members(op)) {
    const char* reader = member.role == Role::output_grad  ? "output_grad"
                         : member.role == Role::output     ? "known_output"
                         : member.role == Role::input_grad ? "input_grad"
                                                           : nullptr;
    if (reader == nullptr) continue;
    code.line(R"(    gradients.$ = call.$<$>("$");)", member.name, reader, value_type(member.kind),
              member.of);
  }
  code.line("    return $_backward(gradients, $, context);\n  }", op.name, Signatures(op).arguments());
}

void add_invoker(Code& code, const Op& op) {
  code.line("Status invoke_$(Call& call, Form form, const Context& context) {", op.name);
  if (has_options(op)) code.line("  $ options;", options_type(op));
  for (const Input& input : op.inputs) {
    const std::string value =
        "call.input<" + value_type(input.kind) + ">(" + string_literal(input.name) + ")";
    if (input.optional) {
      code.line("  if (call.inputs.contains(\"$\")) options.$ = $;", input.name, input.name, value);
    } else {
      code.line("  const auto& $ = $;", input.name, value);
    }
  }
  for (const Attr& attr : op.attrs) {
    if (attr.required()) {
      code.line("  const auto $ = $;", attr.name, read(attr));
    } else {
      code.line("  if (call.attrs.contains(\"$\")) options.$ = $;", attr.name, attr.name, read(attr));
    }
  }
  add_backward_call(code, op);
  add_calls(code, op);
  code.line("}\n");
}

std::string type_of(const Attr& attr) {
  switch (attr.type) {
    case AttrType::integer_list: return "numbers";
    case AttrType::dtype:
    case AttrType::choice:
    case AttrType::text: return "text";
    case AttrType::initializer: return "initializer";
    default: return attr.type == AttrType::boolean ? "boolean" : "number";
  }
}

std::string type_of(const auto& argument) {
  return argument.kind == Kind::tensor        ? "tensor"
         : argument.kind == Kind::tensor_list ? "tensor_list"
                                              : "rank_table";
}

bool stays_on_host(const Attr& /*attr*/) { return true; }
bool stays_on_host(const auto& argument) { return argument.place != Place::device; }

void add_parameters(Code& code, const std::string& name, const auto& arguments, const auto& is_required) {
  code.line("constexpr std::array<Parameter, $> ${{", std::to_string(arguments.size()), name);
  for (const auto& argument : arguments) {
    code.line("    {\"$\", Type::$, $, $},", argument.name, type_of(argument),
              is_required(argument) ? "true" : "false", stays_on_host(argument) ? "true" : "false");
  }
  code.line("}};");
}

}  // namespace

std::string registry_source(const Ops& ops) {
  Code code = source_file().line("#include <raglan/ops.h>\n\n#include \"runtime/registry/registry.h\"\n");
  code.line("namespace raglan::registry {\nnamespace {\n");
  for (const Op* op : ops) {
    add_parameters(code, op->name + "_inputs", op->inputs,
                   [](const Input& input) { return !input.optional; });
    add_parameters(code, op->name + "_attrs", op->attrs, [](const Attr& attr) { return attr.required(); });
    add_parameters(code, op->name + "_outputs", op->outputs,
                   [](const Output& output) { return !output.optional; });
    add_invoker(code, *op);
  }
  code.line("constexpr Operator all[] = {");
  for (const Op* op : ops) {
    code.line("    {\"$\", $_inputs, $_attrs, $_outputs, invoke_$, $},", op->name, op->name, op->name,
              op->name, op->name, op->gradient.exists() ? "true" : "false");
  }
  code.line("};\n\n}  // namespace\n\nstd::span<const Operator> operators() { return all; }\n");
  return code.line("}  // namespace raglan::registry").text();
}

}  // namespace raglan::gen
