// Each C function turns its arguments into C++ values, and calls the typed function of the same name.
#include <algorithm>

#include "generators/emitter/c_types.h"
#include "generators/emitter/code.h"
#include "generators/emitter/describe.h"
#include "generators/emitter/emit.h"
#include "generators/init/initializers.h"

namespace raglan::gen {
namespace {

using namespace decl;

/// What an operator or an initializer takes. `name` is that of its C function.
struct Arguments {
  Arguments(std::string function, const Op& op) : name(std::move(function)) {
    const auto add = [&](const CArgument& argument) {
      (argument.required ? required : options).push_back(argument);
    };
    for (const Input& input : op.inputs) add(in_c(input));
    for (const Attr& attr : op.attrs) add(in_c(attr));
  }

  /// `before` has the results.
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

std::string from(const std::string& holder, const std::string& pattern) {
  return join(split(pattern, '@'), holder);
}

void add_options_struct(Code& code, const Arguments& arguments, bool with_comments) {
  if (arguments.options.empty()) return;
  std::vector<std::string> usual{std::to_string(arguments.options.size())};
  code.line("typedef struct $_options {\n  uint32_t fields;", arguments.name);
  for (const CArgument& option : arguments.options) {
    if (with_comments) code.paragraph("  /// ", option.doc);
    for (const CArgument::Part& part : option.parts) {
      code.line("  $ $;", part.type, part.name);
      usual.push_back(part.usual);
    }
  }
  code.line("} $_options;\n#define $_OPTIONS {$}\n", arguments.name, upper_case(arguments.name), join(usual));
}

/// Sets the members of `given` that the caller's struct has.
void add_options_reading(Code& code, const Arguments& arguments) {
  if (arguments.options.empty()) return;
  code.line(
      "    const std::uint32_t fields = options == nullptr ? 0 : c::checked_fields(options->fields, $);",
      std::to_string(arguments.options.size()));
  for (int index = 0; const CArgument& option : arguments.options) {
    code.line("    if (fields > $$) given.$ = $;", std::to_string(index++),
              option.is_given.empty() ? "" : " && " + from("options->", option.is_given), option.name,
              from("options->", option.value));
  }
}

enum class Variant { allocating, into, spec };
constexpr std::array all_variants{Variant::allocating, Variant::into, Variant::spec};

std::string function_name(const Signatures& functions, Variant variant) {
  return functions.name + std::array{"", "_into", "_spec"}.at(static_cast<int>(variant));
}

bool takes_context(const Op& op, Variant variant) {
  return variant != Variant::spec || op.form == Form::selected;
}

std::string signature(const Op& op, const Signatures& functions, Variant variant) {
  std::vector<std::string> results;
  results.reserve(functions.outputs.size());
  for (const Output& output : functions.outputs) {
    const std::string handle = variant == Variant::spec ? c_spec_handle(output.kind) : c_handle(output.kind);
    results.push_back(handle + (variant == Variant::into ? "* " : "** ") + output.name);
  }
  return Arguments("raglan_" + op.name, op)
      .signature("raglan_" + function_name(functions, variant), results, takes_context(op, variant));
}

void add_definition(Code& code, const Op& op, const Signatures& functions, Variant variant) {
  const Arguments arguments("raglan_" + op.name, op);
  code.line("$ {\n  using namespace raglan;", signature(op, functions, variant));
  code.line("  return c::call(\"$\", [&] {", op.name);
  std::vector<std::string> values;
  std::vector<std::string> gifts;
  for (const Output& output : functions.outputs) {
    const std::string& name = output.name;
    if (variant == Variant::into) values.push_back("c::destination(\"" + name + "\", " + name + ")");
    gifts.push_back("c::Gift(\"" + name + "\", " + name + ", std::move(" +
                    (functions.outputs.size() > 1 ? "result->" + name : "*result") + "))");
  }
  for (const CArgument& argument : arguments.required) values.push_back(from("", argument.value));
  if (has_options(op)) {
    add_options_reading(code.line("    $ given;", options_type(op)), arguments);
    values.emplace_back("given");
  }
  if (takes_context(op, variant)) values.emplace_back("c::context(context)");
  code.line("    auto result = raglan::$($);", function_name(functions, variant), join(values));
  code.line("    return $;\n  });\n}\n",
            variant == Variant::into ? "result" : "result ? c::give(" + join(gifts) + ") : result.status()");
}

Code c_header_file() {
  return header_file()
      .line("#include <raglan/c/choices.h>\n#include <raglan/c/handles.h>\n")
      .line("#ifdef __cplusplus\nextern \"C\" {\n#endif\n");
}

std::string finished(Code& header) { return header.line("#ifdef __cplusplus\n}\n#endif").text(); }

Arguments arguments_of(const Initializer& initializer) {
  return {"raglan_init_" + name_of(initializer), topic_of(initializer).op};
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
  for (const Signatures& functions : signatures_of(op, false)) {
    for (const Variant variant : all_variants) {
      code.line("RAGLAN_API $;\n", signature(op, functions, variant));
    }
  }
  return finished(code);
}

std::string c_definitions(const Op& op) {
  Code code = Code().line("\n#include <raglan/c/$.h>\n\n#include \"bindings/c/arguments.h\"\n", op.name);
  for (const Signatures& functions : signatures_of(op, false)) {
    for (const Variant variant : all_variants) add_definition(code, op, functions, variant);
  }
  return code.text();
}

std::string c_synopsis(const Topic& topic) {
  const Arguments arguments = topic.initializer != nullptr ? arguments_of(*topic.initializer)
                                                           : Arguments("raglan_" + topic.op.name, topic.op);
  Code code;
  add_options_struct(code, arguments, false);
  if (topic.initializer != nullptr) return code.line("$;", initializer_signature(arguments)).text();
  for (const Signatures& functions : signatures_of(topic.op, false)) {
    code.line("$;", signature(topic.op, functions, Variant::allocating));
  }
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
    add_rule(code, "/// ", topic_of(initializer).op);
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
      fields.push_back("." + argument.name + " = " + from("", argument.value));
    }
    code.line("$ {\n  return c::call(\"$\", [&] {", initializer_signature(arguments), name_of(initializer));
    add_options_reading(code.line("    init::$ given{$};", initializer.type, join(fields)), arguments);
    code.line("    return c::give(out, Initializer(std::move(given)));\n  });\n}\n");
  }
  return code.text();
}

}  // namespace raglan::gen
