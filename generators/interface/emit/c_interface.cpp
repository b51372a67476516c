// Each C function turns its arguments into C++ values, and calls the typed function of the same name.

#include "generators/interface/emit/c_types.h"
#include "generators/interface/emit/code.h"
#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/gradient.h"
#include "generators/interface/emit/signatures.h"
#include "generators/ops/init/initializers.h"

namespace raglan::gen {
namespace {

using namespace decl;

/// The C arguments of an operator or an initializer. `name` is the name of its C function.
struct Arguments {
  Arguments(std::string function, const Op& op) : name(std::move(function)) {
    for (const Input& input : op.inputs) {
      if (!input.optional) required.push_back(in_c(input));
    }
    for (const Attr& attr : op.attrs) {
      if (attr.required()) required.push_back(in_c(attr));
    }
    for (const Option& option : options_of(op)) {
      options.push_back(std::visit([](const auto* argument) { return in_c(*argument); }, option));
    }
  }

  explicit Arguments(const Signatures& functions) : Arguments("raglan_" + functions.op.name, functions.op) {
    if (!functions.takes_options) options.clear();
  }

  /// `before` holds the output parameters, which come first.
  [[nodiscard]] std::string signature(const std::string& function, std::vector<std::string> before,
                                      bool with_context) const {
    for (const CArgument& argument : required) {
      for (const CArgument::Part& part : argument.parts) before.push_back(part.type + " " + part.name);
    }
    if (!options.empty()) before.push_back("const " + name + "_options* options");
    if (with_context) before.emplace_back("const raglan_context* context");
    std::vector<std::string> lines;
    for (const std::string& parameter : before) {
      if (lines.empty() || lines.back().size() + parameter.size() > 90) {
        lines.push_back(parameter);
      } else {
        lines.back() += ", " + parameter;
      }
    }
    return "raglan_status " + function + "(\n    " + join(lines, ",\n    ") + ")";
  }

  std::string name;
  std::vector<CArgument> required;
  std::vector<CArgument> options;
};

void add_options_struct(Code& code, const Arguments& arguments, bool with_comments) {
  if (arguments.options.empty()) return;
  std::vector<std::string> default_value{std::to_string(arguments.options.size())};
  code.line("typedef struct $_options {\n  uint32_t fields;", arguments.name);
  for (const CArgument& option : arguments.options) {
    if (with_comments) code.paragraph("  /// ", option.doc);
    for (const CArgument::Part& part : option.parts) {
      code.line("  $ $;", part.type, part.name);
      default_value.push_back(part.default_value);
    }
  }
  code.line("} $_options;\n#define $_OPTIONS {$}\n", arguments.name, upper_case(arguments.name),
            join(default_value));
}

enum class Variant { allocating, into, spec };
constexpr std::array all_variants{Variant::allocating, Variant::into, Variant::spec};

std::string suffix_of(Variant variant) {
  return std::array{"", "_into", "_spec"}.at(static_cast<int>(variant));
}

/// Emits code that copies the caller's options into `given`, reading only as many as `fields` says.
void add_options_reading(Code& code, const Arguments& arguments, Variant variant = Variant::allocating) {
  if (arguments.options.empty()) return;
  code.line(
      "    [[maybe_unused]] const std::uint32_t fields = options == nullptr ? 0 : "
      "c::checked_fields(options->fields, $);",
      arguments.options.size());
  for (int index = 0; const CArgument& option : arguments.options) {
    const std::string is_given =
        format("fields > $$", index++, option.is_given.empty() ? "" : " && " + option.is_given);
    if (!option.is_output) {
      code.line("    if ($) given.$ = $;", is_given, option.name, option.value);
    } else if (variant == Variant::into) {
      code.line("    if ($) given.$ = &c::destination(\"$\", *$);", is_given, option.name, option.name,
                option.value);
    } else if (variant == Variant::allocating) {
      code.line("    c::OptionalOutParam<raglan_tensor> optional_$;", option.name);
      code.line("    if ($) given.$ = optional_$.open($);", is_given, option.name, option.name, option.value);
    }
  }
}

bool takes_context(const Op& op, Variant variant) {
  return variant != Variant::spec || op.form == Form::data_dependent;
}

std::string signature(const Op& op, const Signatures& functions, Variant variant) {
  std::vector<std::string> results;
  results.reserve(functions.outputs.size());
  for (const Output& output : functions.outputs) {
    const std::string handle = variant == Variant::spec ? c_spec_handle(output.kind) : c_handle(output.kind);
    results.push_back(handle + (variant == Variant::into ? "* " : "** ") + output.name);
  }
  return Arguments(functions).signature("raglan_" + functions.c_name + suffix_of(variant), results,
                                        takes_context(op, variant));
}

void add_definition(Code& code, const Op& op, const Signatures& functions, Variant variant) {
  const Arguments arguments(functions);
  code.line("$ {\n  using namespace raglan;", signature(op, functions, variant));
  code.line("  return c::call(\"$\", [&] {", op.name);
  std::vector<std::string> values;
  std::vector<std::string> out_params;
  for (const Output& output : functions.outputs) {
    const std::string& name = output.name;
    if (variant == Variant::into) values.push_back("c::destination(\"" + name + "\", " + name + ")");
    out_params.push_back("c::OutParam(\"" + name + "\", " + name + ", std::move(" +
                         (functions.outputs.size() > 1 ? "result->" + name : "*result") + "))");
  }
  for (const CArgument& argument : arguments.required) values.push_back(argument.value);
  if (functions.takes_options) {
    add_options_reading(code.line("    $ given;", options_type(op)), arguments, variant);
    values.emplace_back("given");
    for (const Output& output : optional_outputs(op)) {
      const bool is_a_parameter = functions.extra != nullptr && functions.extra->name == output.name;
      if (variant == Variant::allocating && !is_a_parameter) out_params.push_back("optional_" + output.name);
    }
  }
  if (takes_context(op, variant)) values.emplace_back("c::context(context)");
  code.line("    auto result = raglan::$($);", functions.name + suffix_of(variant), join(values));
  code.line("    return $;\n  });\n}\n",
            variant == Variant::into ? "result"
                                     : "result ? c::commit_all(" + join(out_params) + ") : result.status()");
}

std::string backward_struct(const Op& op) { return format("raglan_$_gradients", op.name); }

std::string c_backward_signature(const Op& op) {
  return Arguments(Signatures(op))
      .signature(format("raglan_$_backward", op.name), {format("const $* gradients", backward_struct(op))},
                 true);
}

std::string c_forward_signature(const Op& op) {
  std::vector<std::string> results = forward_results(op);
  for (std::string& result : results) result.insert(0, "raglan_tensor** ");
  return Arguments(Signatures(op)).signature(format("raglan_$_forward", op.name), results, true);
}

void add_gradient_prototypes(Code& code, const Op& op, bool with_comments) {
  if (!op.gradient.exists()) return;
  const char* exported = with_comments ? "RAGLAN_API " : "";
  if (has_forward(op)) code.line("$$;\n", exported, c_forward_signature(op));
  const std::vector<BackwardMember> members = backward_members(op);
  code.line("typedef struct $ {\n  uint32_t fields;", backward_struct(op));
  for (const BackwardMember& member : members) {
    if (with_comments) code.paragraph("  /// ", member.doc);
    code.line(member.is_result() ? "  $** $;" : "  const $* $;", c_handle(member.kind), member.name);
  }
  code.line("} $;\n#define $ {$$}\n", backward_struct(op), upper_case(backward_struct(op)), members.size(),
            join(members, "", [](const BackwardMember&) { return ", NULL"; }));
  if (with_comments) code.paragraph("/// ", describe_gradient(op));
  code.line("$$;", exported, c_backward_signature(op));
}

/// Emits the start of the C function `NAME_suffix`, and returns the operator's arguments as C++ values.
std::string open_gradient_function(Code& code, const Op& op, const std::string& signature,
                                   const char* suffix) {
  const Arguments arguments{Signatures(op)};
  code.line("$ {\n  using namespace raglan;\n  return c::call(\"$_$\", [&] {", signature, op.name, suffix);
  if (has_options(op)) {
    add_options_reading(code.line("    $ given;", options_type(op)), arguments, Variant::spec);
  }
  return format("$$, c::context(context)", join(arguments.required, ", ", &CArgument::value),
                has_options(op) ? ", given" : "");
}

void add_forward_definition(Code& code, const Op& op) {
  const std::string arguments = open_gradient_function(code, op, c_forward_signature(op), "forward");
  code.line("    auto result = $_forward($);", op.name, arguments);
  code.line("    return result ? c::commit_all($) : result.status();\n  });\n}\n",
            join(forward_results(op), ", ", [](const std::string& name) {
              return format(R"(c::OutParam("$", $, std::move(result->$)))", name, name, name);
            }));
}

void add_backward_definition(Code& code, const Op& op) {
  const std::string arguments = open_gradient_function(code, op, c_backward_signature(op), "backward");
  const std::vector<BackwardMember> members = backward_members(op);
  code.line(
      R"(    const std::uint32_t members = c::checked_fields(c::present("gradients", gradients)->fields, $);)",
      members.size());
  code.line("    $ backward;", backward_type(op));
  std::vector<std::string> results;
  for (int index = 0; const BackwardMember& member : members) {
    const std::string& name = member.name;
    const std::string assign =
        format("    if (members > $ && gradients->$) backward.$ =", index++, name, name);
    if (member.is_result()) {
      code.line("    c::OptionalOutParam<$> $;", c_handle(member.kind), results.emplace_back(name));
      code.line("$ $.open(gradients->$);", assign, name, name);
    } else {
      code.line(R"($ c::value("$", gradients->$);)", assign, name, name);
    }
  }
  code.line("    const Status status = $_backward(backward, $);", op.name, arguments);
  code.line("    return status ? c::commit_all($) : status;\n  });\n}\n", join(results));
}

Code c_header_file() {
  return header_file()
      .line("#include <raglan/c/choices.h>\n#include <raglan/c/handles.h>\n")
      .line("#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
}

std::string finished(Code& header) { return header.line("#ifdef __cplusplus\n}\n#endif").text(); }

Arguments arguments_of(const Initializer& initializer) {
  return {"raglan_init_" + name_of(initializer), entry_of(initializer).op};
}

std::string initializer_signature(const Arguments& arguments) {
  return arguments.signature(arguments.name, {"raglan_initializer** out"}, false);
}

}  // namespace

std::string c_header(const Op& op) {
  const Arguments arguments("raglan_" + op.name, op);
  Code code = c_header_file();
  add_options_struct(code, arguments, true);
  add_rule(code, "/// ", op);
  for (const Signatures& functions : signatures_of(op)) {
    for (const Variant variant : all_variants) {
      code.line("RAGLAN_API $;\n", signature(op, functions, variant));
    }
  }
  add_gradient_prototypes(code, op, true);
  return finished(code);
}

std::string c_gradient_definitions(const Op& op) {
  Code code = Code().line("\n#include <raglan/c/$.h>\n\n#include \"bindings/c/arguments.h\"\n", op.name);
  if (has_forward(op)) add_forward_definition(code, op);
  add_backward_definition(code, op);
  return code.text();
}

std::string c_definitions(const Op& op) {
  Code code = Code().line("\n#include <raglan/c/$.h>\n\n#include \"bindings/c/arguments.h\"\n", op.name);
  for (const Signatures& functions : signatures_of(op)) {
    for (const Variant variant : all_variants) add_definition(code, op, functions, variant);
  }
  return code.text();
}

std::string c_synopsis(const ReferenceEntry& entry) {
  const Arguments arguments = entry.initializer != nullptr ? arguments_of(*entry.initializer)
                                                           : Arguments("raglan_" + entry.op.name, entry.op);
  Code code;
  add_options_struct(code, arguments, false);
  if (entry.initializer != nullptr) return code.line("$;", initializer_signature(arguments)).text();
  for (const Signatures& functions : signatures_of(entry.op)) {
    code.line("$;", signature(entry.op, functions, Variant::allocating));
  }
  if (entry.op.gradient.exists()) add_gradient_prototypes(code.line(""), entry.op, false);
  return code.text();
}

std::string c_choices_header(const Ops& ops) {
  Code code = header_file().line("#include <stdint.h>");
  for (const auto& [type, choices] : choices_of(ops)) {
    const std::string prefix = c_type(*choices) + "_";
    std::vector<std::string> names;
    names.reserve(choices->values.size());
    for (const std::string& value : choices->values) names.push_back(upper_case(prefix + value));
    code.line("\ntypedef int32_t $;\nenum {\n  $\n};", c_type(*choices), join(names, ",\n  "));
    for (const auto& [name, means] : choices->aliases) {
      code.line("enum { $ };", upper_case(prefix + name + " = " + prefix + means));
    }
  }
  return code.text();
}

std::string c_umbrella_header(const Ops& ops) {
  Code code = header_file();
  for (const Op* op : ops) code.line("#include <raglan/c/$.h>", op->name);
  return code.text();
}

std::string c_initializers_header() {
  Code code = c_header_file();
  for (const Initializer& initializer : initializers) {
    const Arguments arguments = arguments_of(initializer);
    add_options_struct(code, arguments, true);
    add_rule(code, "/// ", entry_of(initializer).op);
    code.line("RAGLAN_API $;\n", initializer_signature(arguments));
  }
  return finished(code);
}

std::string c_initializers_source() {
  Code code = source_file().line("#include <raglan/c/initializers.h>\n#include <raglan/initializers.h>\n");
  code.line("#include \"bindings/c/arguments.h\"\n\nusing namespace raglan;\n");
  for (const Initializer& initializer : initializers) {
    const Arguments arguments = arguments_of(initializer);
    std::vector<std::string> fields;
    fields.reserve(arguments.required.size());
    for (const CArgument& argument : arguments.required) {
      fields.push_back("." + argument.name + " = " + argument.value);
    }
    code.line("$ {\n  return c::call(\"$\", [&] {", initializer_signature(arguments), name_of(initializer));
    add_options_reading(code.line("    init::$ given{$};", initializer.type, join(fields)), arguments);
    code.line("    return c::commit(out, Initializer(std::move(given)));\n  });\n}\n");
  }
  return code.text();
}

}  // namespace raglan::gen
