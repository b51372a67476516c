// Each typed function checks its arguments, asks the host code for the plan, allocates or checks the
// outputs, and has the host code run. Two local functions do that work, and the public ones only call them.
#include <algorithm>

#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/host.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

using namespace decl;

/// Returns the expression for the context that holds an output's memory.
std::string context_of(const Output& output) {
  return output.place == Place::host ? "ContextInternals::host_of(context)" : "context";
}

// In the local functions an optional output is a pointer, which is null unless the caller asked for it.
std::string if_wanted(const Output& output) { return output.optional ? format("if ($) ", output.name) : ""; }
std::string tensor_of(const Output& output) { return (output.optional ? "*" : "") + output.name; }

/// Whether the host code is given this input as `int32` or `int64`, whatever the caller's dtype.
bool is_widened(const Op& op, const Input& input) {
  const auto is_made_from_it = [&](const Output& output) {
    return !output.dtype && output.dtype_of == input.name;
  };
  const bool holds_ids = std::ranges::any_of(op.inputs, [&](const Input& other) {
    return other.dtypes == id_types && (other.name == input.name || other.name == input.same_dtype_as);
  });
  return holds_ids && needs_contiguous(input) && std::ranges::none_of(op.outputs, is_made_from_it);
}

/// Emits contiguous copies of the inputs that need them, and returns the expression for the host code's
/// arguments.
std::string add_contiguous_inputs(Code& code, const OpFile& file, const Op& op) {
  if (op.form == Form::derived || op.form == Form::data_dependent ||
      std::ranges::none_of(op.inputs, needs_contiguous<Input>)) {
    return "args";
  }
  std::vector<std::string> fields;
  for (const Input& input : op.inputs) {
    if (is_widened(op, input)) {
      code.line("  const auto wide_$ = widened_ids(context, args.$, LargeIds::$);", input.name, input.name,
                op.traits.integers_are_values ? "wrap" : "saturate");
    }
    if (needs_contiguous(input)) {
      code.line("  const ContiguousInput contiguous_$(context, $$);", input.name,
                is_widened(op, input) ? "wide_" : "args.", input.name);
    }
    fields.push_back(format(needs_contiguous(input) ? "*contiguous_$.get()" : "args.$", input.name));
  }
  for (const Attr& attr : op.attrs) fields.push_back("args." + attr.name);
  if (is_given_name(file)) fields.emplace_back("args.op");
  if (is_given_kernel(file)) fields.emplace_back("args.kernel");
  return format("ops::${$}", args_type(file), join(fields));
}

/// Emits `execute`, which calls the host code, with contiguous copies of the tensors that need them.
void add_execute(Code& code, const OpFile& file, const Op& op) {
  const std::vector<Output> written = written_outputs(op);
  code.line(
      "auto execute([[maybe_unused]] const Context& context, [[maybe_unused]] const ops::$& args,\n    "
      "[[maybe_unused]] const auto& planned$) {",
      args_type(file),
      join(written, "", [](const Output& output) { return ", " + output_parameter(output); }));
  const std::string args = add_contiguous_inputs(code, file, op);
  std::vector<std::string> outputs;
  for (const Output& output : written) {
    if (needs_contiguous(output)) {
      code.line("  const ContiguousOutput contiguous_$($, $$);", output.name, context_of(output),
                output.optional ? "" : "&", output.name);
      outputs.push_back(format("$contiguous_$.get()", output.optional ? "" : "*", output.name));
    } else {
      outputs.push_back(output.name);
    }
  }
  if (op.form == Form::derived) {
    outputs.insert(outputs.begin(), "planned");
    code.line("  auto derived = ops::derive(context, args, $);", join(outputs));
  } else if (op.form == Form::data_dependent) {
    code.line("  planned.write($);", join(outputs));
  } else {
    code.line("  ops::run(context, $, $);", args, join(outputs));
  }
  for (const Output& output : written) {
    if (needs_contiguous(output)) code.line("  contiguous_$.write_back($);", output.name, context_of(output));
  }
  code.line("$}\n", op.form == Form::derived ? "  return derived;\n" : "");
}

void add_plan(Code& code, const Op& op) {
  const bool runs_kernels = op.form == Form::data_dependent;
  code.line("  const auto args = checked_args($);", Signatures(op).arguments());
  if (runs_kernels) add_device_checks(code, op);
  code.line("  auto planned = ops::plan($args);", runs_kernels ? "context, " : "");
}

/// Emits checks that refuse an output which does not exist for these arguments, or is too large.
void add_plan_checks(Code& code, const Op& op, const Output& output, const std::string& when) {
  if (output.only_when) {
    code.line("  $if (!$) refuse(StatusCode::invalid_argument, \"$ exists only when $\");", when,
              holds(op, *output.only_when, "args."), output.name, describe(*output.only_when));
  }
  if ((op.form != Form::derived || output.optional) && needs_contiguous(output)) {
    code.line("  $check_extents(\"$\", $);", when, output.name, planned_spec(op, output));
  }
}

/// Emits the start of both `allocate_and_run` and `run_into`.
void add_preamble(Code& code, const Op& op) {
  add_plan(code, op);
  for (const Output& output : op.outputs) add_plan_checks(code, op, output, if_wanted(output));
  if (op.form != Form::data_dependent) add_device_checks(code, op);
}

/// Returns the only part, or an expression that constructs a `type` from several parts.
std::string bundled(const std::string& type, const std::vector<std::string>& parts) {
  return parts.size() == 1 ? parts[0] : format("${$}", type, join(parts));
}

void add_allocate_and_run(Code& code, const Op& op) {
  const Signatures own(op);
  code.line(
      "$ allocate_and_run($$, const Context& context) {", own.values,
      join(optional_outputs(op), "", [](const Output& output) { return format("Tensor* $, ", output.name); }),
      own.parameters(false));
  add_preamble(code, op);
  std::string outputs;
  for (const Output& output : written_outputs(op)) {
    const std::string allocated =
        format("allocate_output($, $)", context_of(output), planned_spec(op, output));
    if (output.optional) {
      code.line("  Tensor new_$ = $ ? $ : Tensor();", output.name, output.name, allocated);
      outputs += format(", $ ? &new_$ : nullptr", output.name, output.name);
    } else {
      code.line("  auto $ = $;", output.name, allocated);
      outputs += ", " + output.name;
    }
  }
  const Output& main = op.outputs[0];
  code.line("  $execute(context, args, planned$);",
            op.form == Form::derived ? format("auto $ = ", main.name) : "", outputs);
  // A derived tensor is a new copy if the input's strides do not allow a view.
  if (op.form == Form::derived && main.kind == Kind::tensor) {
    code.line("  record_use($, gpu::Use::new_output);", main.name);
  }
  for (const Output& output : optional_outputs(op)) {
    code.line("  if ($) *$ = std::move(new_$);", output.name, output.name, output.name);
  }
  code.line(own.outputs.size() == 1 ? "  return $;\n}\n" : "  return {$};\n}\n",
            join(own.outputs, ", ", &Output::name));
}

void add_output_checks(Code& code, const Op& op, const Output& output) {
  const std::string when = if_wanted(output);
  const auto check_against = [&](const std::string& name, const std::string& is_given,
                                 const std::string& tensor) {
    const bool may_be = std::ranges::count(output.in_place_of, name) != 0;
    code.line(R"(  $$check_$("$", $, "$", $);)", when, is_given, may_be ? "no_partial_overlap" : "no_overlap",
              output.name, tensor_of(output), name, tensor);
  };
  code.line(
      output.place == Place::host ? R"(  $check_on_host("$", $);)" : R"(  $check_device("$", $, context);)",
      when, output.name, tensor_of(output));
  code.line("  $check_output(\"$\", $, $);", when, output.name, tensor_of(output), planned_spec(op, output));
  for (const Input& input : op.inputs) {
    if (input.kind == Kind::rank_table) continue;
    check_against(input.name, input.optional ? format("if (args.$) ", input.name) : "",
                  (input.optional ? "*args." : "") + input.name);
  }
  for (const Output* other = op.outputs.data(); other != &output; ++other) {
    if (other->kind != Kind::rank_table) check_against(other->name, if_wanted(*other), tensor_of(*other));
  }
}

/// Returns the expression for `output` with its planned LoD. The host code may read a LoD that the plan has
/// built, and the caller's tensor does not have that LoD yet.
std::string with_planned_lod(Code& code, const Op& op, const Output& output) {
  const bool is_built = output.lod.rule == LodRule::rebuilt || output.lod.rule == LodRule::other;
  if (!is_built || output.kind != Kind::tensor) return output.name;
  std::string copy = format("with_lod_of($, $)", tensor_of(output), planned_spec(op, output));
  if (!output.optional) return copy;
  code.line("  const Tensor $_with_lod = $ ? $ : Tensor();", output.name, output.name, copy);
  return format("$ ? &$_with_lod : nullptr", output.name, output.name);
}

void add_run_into(Code& code, const Op& op) {
  const auto parameter = [](const Output& output) {
    return format("$$ $", value_type(output.kind), output.optional ? "*" : "&", output.name);
  };
  const auto for_each_destination = [&](const auto& visit) {
    for (const Output& output : op.outputs) {
      if (output.kind != Kind::rank_table) visit(output);
    }
  };
  code.line("void run_into($, $, const Context& context) {", join(op.outputs, ", ", parameter),
            Signatures(op).parameters(false));
  add_preamble(code, op);
  for_each_destination([&](const Output& output) { add_output_checks(code, op, output); });
  for_each_destination([&](const Output& output) {
    code.line("  $record_use($, gpu::Use::given_output);", if_wanted(output), tensor_of(output));
  });
  std::string outputs;
  for (const Output& output : written_outputs(op)) outputs += ", " + with_planned_lod(code, op, output);
  const std::string execution = format("execute(context, args, planned$)", outputs);
  const Output& main = op.outputs[0];
  if (op.form != Form::derived) {
    code.line("  $;", execution);
  } else if (main.kind == Kind::rank_table) {
    code.line("  $ = $;", main.name, execution);
  } else {
    code.line("  copy_elements(context, $, $);", execution, main.name);
  }
  for_each_destination([&](const Output& output) {
    code.line("  $adopt_lod($, $);", if_wanted(output), tensor_of(output), planned_spec(op, output));
  });
  code.line("}\n");
}

/// An operator's original functions call the overloads that came with its first option.
void add_forwarding(Code& code, const Signatures& functions) {
  const std::string arguments = format("$, ${}", functions.arguments(), options_type(functions.op));
  code.line("$ { return $($, context); }\n", functions.allocating(false), functions.name, arguments);
  code.line("$ { return $_into($, $, context); }\n", functions.into(false), functions.name,
            join(functions.outputs, ", ", &Output::name), arguments);
  code.line("$ { return $_spec($$); }\n", functions.spec(false), functions.name, arguments,
            functions.op.form == Form::data_dependent ? ", context" : "");
}

void add_public(Code& code, const Signatures& functions) {
  const Op& op = functions.op;
  const Signatures own(op);
  const auto open = [&](const std::string& signature) {
    code.line("$ { return guarded(\"$\", [&] {", signature, op.name);
  };
  const std::string arguments = format(
      "$$, context",
      join(optional_outputs(op), "",
           [&](const Output& output) {
             return format(
                 functions.extra != nullptr && functions.extra->name == output.name ? "&$, " : "options.$, ",
                 output.name);
           }),
      own.arguments());

  const auto open_writing = [&](const std::string& signature) {
    open(signature);
    if (functions.extra == nullptr) return;
    code.line(
        R"(  if (options.$) refuse(StatusCode::invalid_argument, "the options ask for $, which $ gives itself");)",
        functions.extra->name, functions.extra->name, functions.name);
  };

  open_writing(functions.allocating(false));
  if (functions.extra == nullptr) {
    code.line("  return allocate_and_run($);", arguments);
  } else {
    const std::string names = join(own.outputs, ", ", &Output::name);
    code.line("  Tensor $;", functions.extra->name);
    code.line(
        own.outputs.size() == 1 ? "  auto $ = allocate_and_run($);" : "  auto [$] = allocate_and_run($);",
        names, arguments);
    code.line("  return ${$, $};", functions.values, names, functions.extra->name);
  }
  code.line("}); }\n");

  open_writing(functions.into(false));
  code.line("  run_into($, $);\n}); }\n", join(own.outputs, ", ", &Output::name), arguments);

  open(functions.spec(false));
  add_plan(code, op);
  std::vector<std::string> specs;
  for (const Output& output : functions.outputs) {
    add_plan_checks(code, op, output, "");
    specs.push_back(planned_spec(op, output));
  }
  code.line("  return $;\n}); }\n", bundled(functions.specs, specs));
}

}  // namespace

std::string entry_source(const OpFile& file, const Op& op) {
  Code code = source_file().line("#include <raglan/ops/$.h>\n", op.name);
  code.line("#include \"host/$.h\"", file.name);
  if (is_given_kernel(file)) code.line("#include \"kernels/$.h\"", op.name);
  code.line("#include \"runtime/core/checks.h\"\n#include \"runtime/core/outputs.h\"");
  code.line("#include \"runtime/kernels/copy/contiguous.h\"");
  code.line("#include \"runtime/kernels/elementwise/widened_ids.h\"\n\nnamespace raglan {\nnamespace {\n");
  add_checked_args(code, file, op);
  add_execute(code, file, op);
  add_allocate_and_run(code, op);
  add_run_into(code, op);
  code.line("}  // namespace\n");
  for (const Signatures& functions : signatures_of(op)) {
    (functions.takes_options == has_options(op) ? add_public : add_forwarding)(code, functions);
  }
  return code.line("}  // namespace raglan").text();
}

void write_operator_file(const OpFile& file, const std::filesystem::path& folder) {
  validate(file);
  write_if_changed(folder / "host" / (file.name + ".h"), host_header(file));
  for (const Op* op : file.ops) {
    write_if_changed(folder / "include/raglan/ops" / (op->name + ".h"), public_header(*op));
    write_if_changed(folder / "include/raglan/c" / (op->name + ".h"), c_header(*op));
    write_if_changed(folder / "entries" / (op->name + "_entry.cpp"),
                     entry_source(file, *op) + c_definitions(*op));
  }
}

}  // namespace raglan::gen
