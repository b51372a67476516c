// The operators as functions of the Python extension. They use the helpers in "bindings/python/call.h".
#include <algorithm>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/python_parameters.h"
#include "generators/interface/emit/signatures.h"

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
    if (const auto follower = std::ranges::find(op.inputs, input.name, &Input::same_dtype_as);
        follower != op.inputs.end()) {
      like = ", call.dtype_for_numbers(" + parameters.index(input.name) + ", " +
             parameters.index(follower->name) + ")";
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
    // In other libraries `axis=None` means every axis and `bias=None` means no bias, so None must not
    // silently select the default.
    const bool refuses_none = attr.name == "axis" || attr.type == AttrType::boolean;
    add(attr.name, required, "call.read<" + type + ">(" + parameters.index(attr.name) + ")",
        refuses_none ? "names" : "has");
  }
}

/// Emits code that returns the required outputs, and the optional outputs that the caller asked for.
/// `object_of` gives the expression for an output's Python object.
void add_return(Code& code, const Op& op, const auto& object_of) {
  const auto bundle = [&](const Signatures& functions) {
    const std::string objects = join(functions.outputs, ", ", object_of);
    return functions.outputs.size() > 1 ? format(R"(named_tuple("$", $))", functions.values, objects)
                                        : objects;
  };
  const std::vector<Output> optional = optional_outputs(op);
  // Adding a field to a named tuple would break callers that unpack it. So each optional output has its own
  // named tuple, and a request for several returns a plain tuple.
  if (optional.size() > 1) {
    code.line("  if ($ > 1) {\n    nb::list all;", join(optional, " + ", [](const Output& output) {
                return format("(options.$ != nullptr)", output.name);
              }));
    for (const Output& output : op.outputs) {
      code.line("    $all.append($);", output.optional ? format("if (options.$) ", output.name) : "",
                object_of(output));
    }
    code.line("    return nb::tuple(all);\n  }");
  }
  for (const Output& output : optional) {
    code.line("  if (options.$) return $;", output.name, bundle(Signatures(op, &output)));
  }
  code.line("  return $;", bundle(Signatures(op)));
}

/// Emits the `_into` call, for when the caller gave a destination for some output. It allocates the others.
void add_call_into(Code& code, const Op& op, const PythonParameters& parameters) {
  const Signatures own(op);
  const std::string arguments = own.arguments();
  const auto index = [&](const Output& output) { return parameters.index(output.name); };
  const auto destination_or_new = [&](const Output& output, const Signatures& functions) {
    return format(
        "call.destination_or_new($, call.specs_unless_given({$}, [&] { return raglan::$_spec($); })$$)",
        index(output), index(output), functions.name, arguments,
        functions.outputs.size() > 1 ? "." + output.name : "",
        output.place == Place::host ? ", Device()" : "");
  };
  for (const Output& output : op.outputs) {
    if (output.optional) {
      code.line("  if (options.$) $ = $;", output.name, output.name,
                destination_or_new(output, Signatures(op, &output)));
    } else if (op.outputs.size() > 1 && output.kind == Kind::tensor) {
      // Where it is the only output of the call, what the caller gave must be a destination.
      const std::string has_others =
          own.outputs.size() > 1 ? "true" : join(optional_outputs(op), " || ", [](const Output& other) {
            return "options." + other.name;
          });
      code.line("  auto $ = $ ? $ : call.destination<Tensor>($);", output.name, has_others,
                destination_or_new(output, own), index(output));
    } else {
      code.line("  auto $ = call.destination<$>($);", output.name, value_type(output.kind), index(output));
    }
  }
  code.line("  call.run([&](const Context& context) { return raglan::$_into($, $, context); });", op.name,
            join(own.outputs, ", ", &Output::name), arguments);
  add_return(code, op, [&](const Output& output) {
    return format("call.written($, std::move($))", index(output), output.name);
  });
}

void add_calls(Code& code, const Op& op, const PythonParameters& parameters) {
  const Signatures own(op);
  for (const Output& output : optional_outputs(op)) {
    code.line("  Tensor $;\n  if (call.asks_for($)) options.$ = &$;", output.name,
              parameters.index(output.name), output.name, output.name);
  }
  const Output& main = op.outputs[0];
  if (main.kind != Kind::rank_table) {
    // Only a tensor can be allocated from its spec. So if the main output is a list, `_into` is used only
    // when the caller gives that list.
    const std::vector<Output> counted = main.kind == Kind::tensor ? op.outputs : std::vector{main};
    code.line("  if (call.has_destinations({$})) {",
              join(counted, ", ", [&](const Output& output) { return parameters.index(output.name); }));
    add_call_into(code, op, parameters);
    code.line("  }");
  }
  code.line("  auto result = call.run([&](const Context& context) { return raglan::$($, context); });",
            op.name, own.arguments());
  add_return(code, op, [&](const Output& output) {
    return format("to_python(std::move($))", output.optional          ? output.name
                                             : own.outputs.size() > 1 ? "result." + output.name
                                                                      : "result");
  });
}

/// Emits the end of `call_NAME`, and the `Function` that describes it.
void close_function(Code& code, const std::string& name, const PythonParameters& parameters,
                    const std::string& doc) {
  code.line("}\n\nFunction $_function{\"$\", {$}, $, call_$,\n    $, $};\n", name, name,
            join(parameters.names, ", ", string_literal), parameters.required, name, string_literal(doc),
            parameters.positional);
}

void add_function(Code& code, const Op& op) {
  const PythonParameters parameters(op);
  code.line("nb::object call_$(Call& call) {", op.name);
  add_arguments(code, op, parameters);
  add_calls(code, op, parameters);
  const ReferenceEntry entry{.group = "", .op = op};
  close_function(code, op.name, parameters, python_synopsis(entry) + "\n--\n\n" + python_docstring(entry));
}

void add_forward_function(Code& code, const Op& op) {
  const PythonParameters parameters = PythonParameters::of_forward(op);
  code.line("nb::object call_$_forward(Call& call) {", op.name);
  add_arguments(code, op, parameters);
  code.line("  auto result = call.run([&](const Context& context) { return $_forward($, context); });",
            op.name, Signatures(op).arguments());
  code.line("  return nb::make_tuple($);", join(forward_results(op), ", ", [](const std::string& name) {
              return format("to_python(std::move(result.$))", name);
            }));
  close_function(code, op.name + "_forward", parameters, python_forward_doc(op));
}

void add_backward_function(Code& code, const Op& op) {
  using Role = BackwardMember::Role;
  const PythonParameters parameters = PythonParameters::of_backward(op);
  code.line("nb::object call_$_backward(Call& call) {", op.name);
  add_arguments(code, op, parameters);
  code.line("  WantedGradients wanted(call, $);\n  $ gradients;", parameters.index("wanted"),
            backward_type(op));
  for (const BackwardMember& member : backward_members(op)) {
    if (member.role == Role::input_grad) {
      const bool is_optional = std::ranges::find(op.inputs, member.of, &Input::name)->optional;
      code.line(R"(  gradients.$ = wanted.place_for("$", $$);)", member.name, member.of,
                is_optional ? "options." : "", member.of);
    } else if (member.role == Role::table_rows) {
      code.line(
          R"(  if (call.has($) && call.read<bool>($) && gradients.$_grad) gradients.$ = wanted.add<Tensor>("$");)",
          parameters.index("sparse"), parameters.index("sparse"), member.of, member.name, member.name);
    } else {
      code.line("  if (call.has($)) gradients.$ = call.read<$>($);", parameters.index(member.name),
                member.name, value_type(member.kind), parameters.index(member.name));
    }
  }
  code.line("  wanted.check_names();");
  code.line("  call.run([&](const Context& context) { return $_backward(gradients, $, context); });", op.name,
            Signatures(op).arguments());
  code.line("  return std::move(wanted).to_dict();");
  close_function(code, op.name + "_backward", parameters, python_backward_doc(op));
}

void add_choice(Code& code, const Choices& choices) {
  std::vector<std::string> entries;
  for (const auto& [word, means] : choices.spellings()) {
    entries.push_back("{\"" + word + "\", " + std::to_string(choices.number_of(means)) + "}");
  }
  code.line("template <>\n$ from_python(const Argument& given) {", choices.type);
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

std::string python_gradients_source(const Ops& ops) {
  Code code =
      source_file().line("#include <raglan/ops.h>\n\n#include \"bindings/python/wanted_gradients.h\"\n");
  code.line("namespace raglan::python {\n");
  for (const auto& [type, choices] : choices_of(ops)) {
    code.line("template <> $ from_python(const Argument&);", type);
  }
  code.line("\nnamespace {\n");
  for (const Op* op : ops) {
    if (has_forward(*op)) add_forward_function(code, *op);
    if (op->gradient.exists()) add_backward_function(code, *op);
  }
  code.line("}  // namespace\n\nvoid add_gradients(nb::module_& module) {");
  for (const std::string& name : gradient_functions(ops)) {
    code.line("  add_function<$_function>(module);", name);
  }
  return code.line("}\n\n}  // namespace raglan::python").text();
}

}  // namespace raglan::gen
