// Each typed function checks its arguments, asks the host code for the plan, allocates or checks the
// outputs, and has the host code run.
#include <algorithm>

#include "generators/emitter/code.h"
#include "generators/emitter/describe.h"
#include "generators/emitter/emit.h"

namespace raglan::gen {
namespace {

using namespace decl;

std::string args_type(const Unit& unit) { return camel_case(unit.name) + "Args"; }

std::string plan_type(const Unit& unit) {
  const std::vector<Output>& outputs = unit.ops[0]->outputs;
  return outputs.size() == 1 ? spec_type(outputs[0].kind) : camel_case(unit.name) + "Plan";
}

std::string planned(const Op& op, const Output& output) {
  return op.outputs.size() == 1 ? "planned" : "planned." + output.name;
}

/// Operators that share a host file differ only in their elementwise kernel, which has their name.
bool shares_host(const Unit& unit) { return unit.ops.size() > 1; }

/// The outputs as parameters. An extra one is null unless it was asked for.
std::string output_parameters(const Op& op) {
  std::vector<std::string> parameters;
  parameters.reserve(op.outputs.size());
  for (const Output& output : op.outputs) {
    parameters.push_back("const " + value_type(output.kind) + (output.only_when ? "* " : "& ") + output.name);
  }
  return join(parameters);
}

bool is_packed(const auto& argument) {
  return argument.kind != Kind::rank_table && argument.layout == Layout::rows;
}

/// The context in whose memory an output lies.
std::string home_of(const Output& output) {
  return output.place == Place::host ? "ContextInternals::host_of(context)" : "context";
}

void add_input_checks(Code& code, const Op& op, const Input& input) {
  if (input.kind == Kind::rank_table) return;
  const bool is_list = input.kind == Kind::tensor_list;
  const std::string tensor = is_list ? "tensor" : input.optional ? "(*" + input.name + ")" : input.name;
  const std::string name = is_list ? "\"a tensor of " + input.name + "\"" : string_literal(input.name);
  if (is_list) code.line("  for (const Tensor& tensor : $) {", input.name);
  if (input.optional) {
    code.line("  const auto& $ = options.$;\n  if ($) {", input.name, input.name, input.name);
  }
  if (!input.same_dtype_as.empty()) {
    code.line("  check_same_dtype($, $, \"$\", $);", name, tensor, input.same_dtype_as, input.same_dtype_as);
  } else if (input.dtypes != any_dtype) {
    unsigned mask = 0;
    for (const DType dtype : input.dtypes) mask |= 1U << static_cast<unsigned>(dtype);
    const std::string unless =
        input.any_dtype_when ? "if (!" + holds(op, *input.any_dtype_when, "") + ") " : "";
    code.line("  $check_dtype($, $, $, \"$\");", unless, name, tensor, std::to_string(mask),
              describe(input.dtypes));
  }
  if (input.place == Place::host) code.line("  check_on_host($, $);", name, tensor);
  if (input.needs_lod) code.line("  check_has_lod($, $);", name, tensor);
  code.line("  check_rank($, $, $, $);", name, tensor, std::to_string(input.ranks.min),
            std::to_string(input.ranks.max));
  if (is_packed(input) || input.place == Place::host) {
    code.line("  check_extents($, $.spec());", name, tensor);
  }
  if (is_list || input.optional) code.line("  }");
}

void add_attr_checks(Code& code, const Attr& attr) {
  if (!attr.required()) code.line("  const auto& $ = options.$;", attr.name, attr.name);
  if (attr.minimum) {
    code.line("  check_at_least(\"$\", $, $);", attr.name, attr.name, std::to_string(*attr.minimum));
  }
  if (attr.type == AttrType::dtype) code.line("  check_dtype_exists(\"$\", $);", attr.name, attr.name);
  if (attr.type == AttrType::choice) {
    code.line(R"(  check_choice("$", static_cast<int>($), $, "$");)", attr.name, attr.name,
              std::to_string(attr.choices->values.size()), one_of(attr.choices->values));
  }
}

std::string converted(const Op& op, const Attr& attr) {
  if (attr.type != AttrType::element) return attr.name;
  const bool of_input = std::ranges::count(op.inputs, attr.dtype_of, &Input::name) != 0;
  std::string dtype = of_input ? attr.dtype_of + ".dtype()" : attr.dtype_of;
  if (attr.conversion == Conversion::operand) dtype = "computed_in(" + dtype + ")";
  return "to_element(\"" + attr.name + "\", " + attr.name + ", " + dtype +
         (attr.conversion == Conversion::bound ? ", Overflow::infinite)" : ", Overflow::refused)");
}

void add_checked_args(Code& code, const Unit& unit, const Op& op) {
  code.line("ops::$ checked_args($) {", args_type(unit), signatures_of(op, false)[0].parameters);
  for (const Attr& attr : op.attrs) add_attr_checks(code, attr);
  for (const Input& input : op.inputs) add_input_checks(code, op, input);
  std::vector<std::string> fields;
  fields.reserve(op.inputs.size() + op.attrs.size());
  for (const Input& input : op.inputs) fields.push_back(input.name);
  for (const Attr& attr : op.attrs) fields.push_back(converted(op, attr));
  if (shares_host(unit)) fields.insert(fields.end(), {string_literal(op.name), "kernels::" + op.name});
  code.line("  return {$};\n}\n", join(fields));
}

/// Calls `run`, with contiguous copies standing in for the tensors that need them.
void add_execute(Code& code, const Unit& unit, const Op& op) {
  code.line("void execute(const Context& context, const ops::$& args, $) {", args_type(unit),
            output_parameters(op));
  std::vector<std::string> fields;
  fields.reserve(op.inputs.size() + op.attrs.size());
  for (const Input& input : op.inputs) {
    if (is_packed(input)) code.line("  const PackedInput packed_$(context, args.$);", input.name, input.name);
    fields.push_back(is_packed(input) ? "*packed_" + input.name + ".get()" : "args." + input.name);
  }
  for (const Attr& attr : op.attrs) fields.push_back("args." + attr.name);
  if (shares_host(unit)) fields.insert(fields.end(), {"args.op", "args.kernel"});
  std::vector<std::string> outputs;
  for (const Output& output : op.outputs) {
    const std::string& name = output.name;
    if (is_packed(output)) {
      code.line("  const PackedOutput packed_$($, $$);", name, home_of(output), output.only_when ? "" : "&",
                name);
    }
    outputs.push_back(!is_packed(output) ? name
                                         : (output.only_when ? "packed_" : "*packed_") + name + ".get()");
  }
  const bool copies = std::ranges::any_of(op.inputs, is_packed<Input>);
  code.line("  ops::run(context, $, $);",
            copies ? "ops::" + args_type(unit) + "{" + join(fields) + "}" : "args", join(outputs));
  for (const Output& output : op.outputs) {
    if (is_packed(output)) code.line("  packed_$.write_back($);", output.name, home_of(output));
  }
  code.line("}\n");
}

void add_device_checks(Code& code, const Op& op) {
  code.line("    const DeviceCall call(context);");
  for (const Input& input : op.inputs) {
    if (input.kind == Kind::rank_table || input.place != Place::device) continue;
    code.line("    $use_input(\"$\", $args.$, context);",
              input.optional ? "if (args." + input.name + ") " : "", input.name, input.optional ? "*" : "",
              input.name);
  }
}

void open_function(Code& code, const Op& op, const Signatures& functions, const std::string& signature) {
  code.line("$ {\n  return guarded(\"$\", [&] {", signature, op.name);
  code.line("    const auto args = checked_args($);", functions.arguments);
  if (op.form == Form::selected) {
    add_device_checks(code, op);
    code.line("    const Selection selection = ops::select(context, args);");
    code.line("    TensorSpec planned = selection.spec();");
  } else {
    code.line("    auto planned = ops::plan(args);");
  }
  for (const Output& output : functions.outputs) {
    if (output.only_when) {
      code.line("    if (!$) refuse(StatusCode::invalid_argument, \"$ exists only when $\");",
                holds(op, *output.only_when, "args."), output.name, describe(*output.only_when));
    }
    if (op.form == Form::computed && is_packed(output)) {
      code.line("    check_extents(\"$\", $);", output.name, planned(op, output));
    }
  }
}

void close_function(Code& code) { code.line("  });\n}\n"); }

/// `run` may read a LoD that the plan has built, which the caller's own output does not have yet.
void add_execution(Code& code, const Op& op, const Signatures& functions, bool into_given) {
  if (op.form == Form::selected) {
    code.line("    selection.gather(context, args.x, out);");
    return;
  }
  std::vector<std::string> outputs;
  for (const Output& output : op.outputs) {
    const bool given = std::ranges::count(functions.outputs, output.name, &Output::name) != 0;
    const bool is_built = output.lod.rule == LodRule::rebuilt || output.lod.rule == LodRule::other;
    outputs.push_back(!given             ? "nullptr"
                      : output.only_when ? "&" + output.name
                      : into_given && is_built && output.kind == Kind::tensor
                          ? "with_lod_of(" + output.name + ", " + planned(op, output) + ")"
                          : output.name);
  }
  code.line("    execute(context, args, $);", join(outputs));
}

/// Returns `parts`, in a `type` if there are several.
void add_return(Code& code, const std::string& type, const std::vector<std::string>& parts) {
  code.line("    return $;", parts.size() == 1 ? parts[0] : type + "{" + join(parts) + "}");
}

void add_allocating(Code& code, const Op& op, const Signatures& functions) {
  open_function(code, op, functions, functions.allocating);
  if (op.form != Form::selected) add_device_checks(code, op);
  if (op.form == Form::derived) {
    code.line("    auto derived = ops::derive(context, args, planned);");
    // It is a copy where the strides allow no view.
    if (op.outputs[0].kind == Kind::tensor) code.line("    record_use(derived, gpu::Use::new_output);");
    code.line("    return derived;");
  } else {
    std::vector<std::string> names;
    for (const Output& output : functions.outputs) {
      code.line("    auto $ = allocate_output($, $);", output.name, home_of(output), planned(op, output));
      names.push_back(output.name);
    }
    add_execution(code, op, functions, false);
    add_return(code, functions.values, names);
  }
  close_function(code);
}

void add_output_checks(Code& code, const Op& op, const Signatures& functions) {
  for (const Output& output : functions.outputs) {
    const auto apart_from = [&](const std::string& other, bool may_be, bool optional = false) {
      code.line(R"(    $check_$("$", $, "$", $);)", optional ? "if (args." + other + ") " : "",
                may_be ? "apart_or_same" : "apart", output.name, output.name, other,
                optional ? "*args." + other : other);
    };
    code.line(output.place == Place::host ? R"(    check_on_host("$", $);)"
                                          : R"(    check_device("$", $, context);)",
              output.name, output.name);
    code.line("    check_output(\"$\", $, $);", output.name, output.name, planned(op, output));
    for (const Input& input : op.inputs) {
      const bool may_be = std::ranges::count(output.in_place_of, input.name) != 0;
      if (input.kind != Kind::rank_table) apart_from(input.name, may_be, input.optional);
    }
    for (const Output* other = functions.outputs.data(); other != &output; ++other) {
      apart_from(other->name, false);
    }
  }
}

void add_into(Code& code, const Op& op, const Signatures& functions) {
  open_function(code, op, functions, functions.into);
  if (op.form != Form::selected) add_device_checks(code, op);
  const Output& main = op.outputs[0];
  if (main.kind == Kind::rank_table) {
    code.line("    $ = ops::derive(context, args, planned);", main.name);
  } else {
    add_output_checks(code, op, functions);
    for (const Output& output : functions.outputs) {
      code.line("    record_use($, gpu::Use::given_output);", output.name);
    }
    if (op.form == Form::derived) {
      code.line("    copy_elements(context, ops::derive(context, args, planned), $);", main.name);
    } else {
      add_execution(code, op, functions, true);
    }
    for (const Output& output : functions.outputs) {
      code.line("    adopt_lod($, $);", output.name, planned(op, output));
    }
  }
  close_function(code);
}

/// Whether `spec` has the dtype, the shape and the LoD that `output` declares, in C++.
std::string is_as_declared(const Op& op, const Output& output) {
  const auto from = [&](const std::string& name, const std::string& member) {
    const bool is_input = std::ranges::count(op.inputs, name, &Input::name) != 0;
    return is_input ? "first_of(args." + name + ")." + member + "()" : "args." + name;
  };
  const std::string dtype = output.dtype ? "DType(" + std::to_string(static_cast<int>(*output.dtype)) + ")"
                                         : from(output.dtype_of, "dtype");
  const std::string shape =
      !output.shape_of.empty()  ? "std::ranges::equal(spec.shape, " + from(output.shape_of, "shape") + ")"
      : !output.rank_of.empty() ? "spec.shape.rank() == " + from(output.rank_of, "rank")
                                : "spec.shape.rank() >= " + std::to_string(output.ranks.min) +
                                      " && spec.shape.rank() <= " + std::to_string(output.ranks.max);
  const LodRule rule = output.lod.rule;
  std::vector<std::string> lods;
  if (rule == LodRule::none || rule == LodRule::kept_if) lods.emplace_back("spec.lod.empty()");
  if (rule == LodRule::other) lods.emplace_back("true");
  for (const std::string& input : output.lod.of) {
    const std::string lod = from(input, "lod");
    if (rule == LodRule::kept || rule == LodRule::kept_if) lods.push_back("spec.lod == " + lod);
    if (rule == LodRule::rebuilt) lods.push_back("spec.lod.depth() == " + lod + ".depth()");
    if (rule == LodRule::outer_levels) {
      lods.push_back("spec.lod == outer_levels(" + lod + ", " + lod + ".depth() - 1)");
    }
  }
  return "spec.dtype == " + dtype + " && " + shape + " && (" + join(lods, " || ") + ")";
}

void add_spec(Code& code, const Op& op, const Signatures& functions) {
  open_function(code, op, functions, functions.spec);
  std::vector<std::string> specs;
  specs.reserve(functions.outputs.size());
  for (const Output& output : functions.outputs) {
    specs.push_back(planned(op, output));
    code.line("    check_as_declared(\"$\", $, [&](const TensorSpec& spec) { return $; });", output.name,
              specs.back(), is_as_declared(op, output));
  }
  add_return(code, functions.specs, specs);
  close_function(code);
}

}  // namespace

std::string host_header(const Unit& unit) {
  const Op& op = *unit.ops[0];
  Code code = header_file().line("#include <raglan/choices.h>\n\n#include \"runtime/ops/host.h\"");
  if (shares_host(unit)) code.line("#include \"runtime/launch/elementwise.h\"");
  if (op.form == Form::selected) code.line("#include \"runtime/launch/selection.h\"");
  code.line("\nnamespace raglan::ops {\n\nstruct $ {", args_type(unit));
  for (const Input& input : op.inputs) code.line("  const $& $;", input_type(input), input.name);
  for (const Attr& attr : op.attrs) {
    code.line("  $ $;", attr.type == AttrType::element ? "Element" : parameter_type(attr), attr.name);
  }
  if (shares_host(unit)) code.line("  const char* op;\n  ElementwiseKernel (*kernel)(DType);");
  code.line("};\n");
  if (op.outputs.size() > 1) {
    code.line("struct $ {", plan_type(unit));
    for (const Output& output : op.outputs) code.line("  $ $;", spec_type(output.kind), output.name);
    code.line("};\n");
  }
  if (op.form != Form::selected) code.line("$ plan(const $& args);", plan_type(unit), args_type(unit));
  if (op.form == Form::selected) {
    code.line("Selection select(const Context& context, const $& args);", args_type(unit));
  } else if (op.form == Form::derived) {
    code.line("$ derive(const Context& context, const $& args, const $& out);",
              value_type(op.outputs[0].kind), args_type(unit), plan_type(unit));
  } else {
    code.line("void run(const Context& context, const $& args, $);", args_type(unit), output_parameters(op));
  }
  return code.line("\n}  // namespace raglan::ops").text();
}

std::string entry_source(const Unit& unit, const Op& op) {
  Code code = source_file().line("#include <raglan/ops/$.h>\n", op.name);
  code.line("#include \"host/$.h\"", unit.name);
  if (shares_host(unit)) code.line("#include \"kernels/$.h\"", op.name);
  code.line("#include \"runtime/entry/checks.h\"\n#include \"runtime/entry/outputs.h\"");
  code.line("#include \"runtime/launch/packed.h\"\n\nnamespace raglan {\nnamespace {\n");
  add_checked_args(code, unit, op);
  if (op.form == Form::computed) add_execute(code, unit, op);
  code.line("}  // namespace\n");
  for (const Signatures& functions : signatures_of(op, false)) {
    add_allocating(code, op, functions);
    add_into(code, op, functions);
    add_spec(code, op, functions);
  }
  return code.line("}  // namespace raglan").text();
}

}  // namespace raglan::gen
