// The operators as functions of the Python extension. "bindings/python/call.h" has their vocabulary.
#include <algorithm>

#include "generators/emitter/code.h"
#include "generators/emitter/emit.h"
#include "generators/emitter/python_parameters.h"

namespace raglan::gen {
namespace {

using namespace decl;

void add_arguments(Code& code, const Op& op, const PythonParameters& parameters) {
  const auto add = [&](const std::string& name, bool required, const std::string& value,
                       const char* test = "has") {
    if (required) {
      code.line("  const auto& $ = $;", name, value);
    } else {
      code.line("  if (call.$($)) options.$ = $;", test, parameters.index(name), name, value);
    }
  };
  if (has_options(op)) code.line("  $ options;", options_type(op));
  if (std::ranges::count(op.inputs, Place::host, &Input::place) != 0) code.line("  call.may_take_long();");
  if (takes_device(op)) {
    code.line("  if (call.has($)) call.read<Device>($);", parameters.index("device"),
              parameters.index("device"));
  }
  for (const Input& input : op.inputs) {
    std::string like = input.same_dtype_as.empty() ? "" : ", " + input.same_dtype_as + ".dtype()";
    if (const auto twin = std::ranges::find(op.inputs, input.name, &Input::same_dtype_as);
        twin != op.inputs.end()) {
      like = ", call.dtype_for_numbers(" + parameters.index(input.name) + ", " +
             parameters.index(twin->name) + ")";
    }
    const bool is_borrowed = input.kind == Kind::tensor && op.form != Form::derived;
    const std::string read = is_borrowed ? "borrow" : "read<" + value_type(input.kind) + ">";
    add(input.name, !input.optional, "call." + read + "(" + parameters.index(input.name) + like + ")");
  }
  for (Attr attr : op.attrs) {
    const bool required = attr.required();
    attr.optional = false;
    const std::string type =
        attr.type == AttrType::integer_list ? "std::vector<std::int64_t>" : attr_type(attr);
    // Elsewhere `axis=None` means every axis and `bias=None` no bias, so neither may pass for a default.
    const bool refuses_none = attr.name == "axis" || attr.type == AttrType::boolean;
    add(attr.name, required, "call.read<" + type + ">(" + parameters.index(attr.name) + ")",
        refuses_none ? "names" : "has");
  }
}

void add_calls(Code& code, const Op& op, const Signatures& functions, const PythonParameters& parameters) {
  const bool several = functions.outputs.size() > 1;
  std::vector<std::string> indices;
  std::vector<std::string> names;
  std::vector<std::string> results;
  for (const Output& output : functions.outputs) {
    indices.push_back(parameters.index(output.name));
    names.push_back(output.name);
    results.push_back(several ? "std::move(result." + output.name + ")" : "std::move(result)");
  }
  const auto returned = [&](const std::vector<std::string>& parts) {
    return several ? "named_tuple(\"" + functions.values + "\", " + join(parts) + ")"
                   : "to_python(" + parts[0] + ")";
  };
  if (op.outputs[0].kind != Kind::rank_table) {
    std::vector<std::string> written;
    code.line("  if (call.has_destinations({$})) {", join(indices));
    if (several) {
      code.line("    const auto specs = call.specs_unless_given({$}, [&] { return raglan::$_spec($); });",
                join(indices), functions.name, functions.arguments);
    }
    for (const Output& output : functions.outputs) {
      const std::string index = parameters.index(output.name);
      code.line("    auto $ = $;", output.name,
                several ? "call.destination_or_new(" + index + ", specs." + output.name +
                              (output.place == Place::host ? ", Device())" : ")")
                        : "call.destination<" + value_type(output.kind) + ">(" + index + ")");
      written.push_back("call.written(" + index + ", std::move(" + output.name + "))");
    }
    code.line("    call.run([&](const Context& context) { return raglan::$_into($, $, context); });",
              functions.name, join(names), functions.arguments);
    code.line("    return $;\n  }", returned(written));
  }
  code.line("  auto result = call.run([&](const Context& context) { return raglan::$($, context); });",
            functions.name, functions.arguments);
  code.line("  return $;", returned(results));
}

void add_function(Code& code, const Op& op) {
  PythonParameters parameters(op);
  code.line("nb::object call_$(Call& call) {", op.name);
  add_arguments(code, op, parameters);
  const std::vector<Signatures> all = signatures_of(op, false);
  if (all.size() > 1) {
    std::vector<std::string> asked;
    for (const Output& output : op.outputs) {
      if (output.only_when) asked.push_back("call.asks_for(" + parameters.index(output.name) + ")");
    }
    add_calls(code.line("  if ($) {", join(asked, " || ")), op, all[1], parameters);
    code.line("  }");
  }
  add_calls(code, op, all[0], parameters);
  const Topic& topic = *topic_named(op.name);
  std::ranges::transform(parameters.names, parameters.names.begin(), string_literal);
  code.line("}\n\nFunction $_function{\"$\", {$}, $, call_$,\n    $, $};\n", op.name, op.name,
            join(parameters.names), std::to_string(parameters.required), op.name,
            string_literal(python_synopsis(topic) + "\n--\n\n" + python_docstring(topic)),
            std::to_string(parameters.positional));
}

void add_choice(Code& code, const Choices& choices) {
  std::vector<std::string> entries;
  for (const auto& [word, means] : choices.spellings()) {
    entries.push_back("{\"" + word + "\", " + std::to_string(choices.number_of(means)) + "}");
  }
  code.line("template <>\n$ from_python(const Given& given) {", choices.type);
  code.line("  return $(choice(given, {$}));\n}\n", choices.type, join(entries));
}

}  // namespace

std::string python_extension_source(const Ops& ops) {
  Code code = source_file().line("#include <raglan/ops.h>\n\n#include \"bindings/python/call.h\"\n");
  code.line("namespace raglan::python {\n");
  for (const auto& [type, choices] : choices_of(ops)) add_choice(code, *choices);
  code.line("namespace {\n");
  for (const Op* op : ops) add_function(code, *op);
  code.line("}  // namespace\n\nvoid add_operators(nb::module_& module) {");
  for (const Op* op : ops) code.line("  add_function<$_function>(module);", op->name);
  return code.line("}\n\n}  // namespace raglan::python").text();
}

}  // namespace raglan::gen
