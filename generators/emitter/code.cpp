#include "generators/emitter/code.h"

#include <algorithm>
#include <cctype>
#include <sstream>
#include <stdexcept>

namespace raglan::gen {

using namespace decl;

Code& Code::add(std::string_view pattern, const std::vector<std::string>& values) {
  if (std::ranges::count(pattern, '$') != std::ssize(values)) {
    throw std::logic_error("wrong number of values for: " + std::string(pattern));
  }
  auto next = values.begin();
  for (const char c : pattern) text_ += c == '$' ? *next++ : std::string(1, c);
  text_ += '\n';
  return *this;
}

Code& Code::paragraph(const std::string& prefix, const std::string& prose) {
  constexpr std::size_t columns = 100;
  std::istringstream words(prose);
  std::string row;
  for (std::string word; words >> word;) {
    if (!row.empty() && prefix.size() + row.size() + word.size() >= columns) {
      line("$$", prefix, row);
      row.clear();
    }
    row += row.empty() ? word : " " + word;
  }
  return line("$$", prefix, row);
}

Code source_file() { return Code().line("// Generated from the operator declarations. Do not edit."); }

Code header_file() { return source_file().line("#pragma once\n"); }

std::string camel_case(const std::string& snake_case) {
  std::string text;
  char previous = '_';
  for (const char c : snake_case) {
    if (c != '_') text += previous == '_' ? static_cast<char>(std::toupper(c)) : c;
    previous = c;
  }
  return text;
}

std::string string_literal(const std::string& text) {
  std::string literal = "\"";
  for (const char c : text) {
    if (c == '"' || c == '\\' || c == '\n') literal += '\\';
    literal += c == '\n' ? 'n' : c;
  }
  return literal + '"';
}

std::string one_of(std::vector<std::string> words) {
  const std::string last = words.back();
  words.pop_back();
  return words.empty() ? last : join(words) + " or " + last;
}

std::string value_type(Kind kind) {
  return kind == Kind::tensor ? "Tensor" : kind == Kind::tensor_list ? "TensorList" : "RankTable";
}

std::string spec_type(Kind kind) {
  return kind == Kind::tensor_list ? "std::vector<TensorSpec>" : "TensorSpec";
}

std::string attr_type(const Attr& attr) {
  const auto wrapped = [&](const std::string& type) {
    return attr.optional ? "std::optional<" + type + ">" : type;
  };
  switch (attr.type) {
    case AttrType::boolean: return wrapped("bool");
    case AttrType::integer: return wrapped("std::int64_t");
    case AttrType::real: return wrapped("double");
    // Options outlive the braces that fill them, so a list there must own its values. One that is left out is
    // empty, as braces cannot fill an optional.
    case AttrType::integer_list: return attr.required() ? "IntList" : "std::vector<std::int64_t>";
    case AttrType::dtype: return wrapped("DType");
    case AttrType::choice: return wrapped(attr.choices->type);
    case AttrType::element: return wrapped("Scalar");
    case AttrType::seed: return wrapped("std::uint64_t");
    case AttrType::text: return wrapped("std::string");
    case AttrType::initializer: return wrapped("Initializer");
    case AttrType::text_list: return "std::vector<std::string>";
    case AttrType::initializer_list: return "std::vector<Initializer>";
    case AttrType::constant_value: return "ConstantValue";
    case AttrType::named_tensors: return "NamedTensors";
  }
  throw std::logic_error("unknown attribute type");
}

std::string parameter_type(const Attr& attr) {
  const bool owns_memory = attr.type == AttrType::text || attr.type == AttrType::initializer ||
                           (attr.type == AttrType::integer_list && !attr.required());
  return owns_memory ? "const " + attr_type(attr) + "&" : attr_type(attr);
}

std::string input_type(const Input& input) {
  return input.optional ? "std::optional<" + value_type(input.kind) + ">" : value_type(input.kind);
}

std::string attr_value(const Attr& attr, const std::string& value) {
  if (attr.type == AttrType::dtype) return "DType::" + (value == "bool" ? "boolean" : value);
  return attr.type == AttrType::choice ? attr.choices->type + "::" + value : value;
}

std::string field_of(const Attr& attr) {
  const std::string usual = attr.required() ? ""
                            : attr.optional ? "{}"
                                            : " = " + attr_value(attr, attr.default_value);
  return attr_type(attr) + " " + attr.name + usual + ";";
}

std::string struct_of(const Initializer& initializer) {
  std::string fields;
  for (const Attr& option : initializer.options) fields += "\n  " + field_of(option);
  return "struct init::" + initializer.type + " {" + fields + (fields.empty() ? "};" : "\n};");
}

void add_options(Code& code, const Op& op, bool with_comments) {
  const auto add = [&](const std::string& doc, const std::string& field) {
    if (with_comments) code.paragraph("  /// ", doc);
    code.line("  $", field);
  };
  code.line("struct $ {", options_type(op));
  for (const Input& input : op.inputs) {
    if (input.optional) add(input.doc, input_type(input) + " " + input.name + "{};");
  }
  for (const Attr& attr : op.attrs) {
    if (!attr.required()) add(attr.doc, field_of(attr));
  }
  code.line("};\n");
}

std::string holds(const Op& op, const Condition& condition, const std::string& prefix) {
  const Attr& attr = *std::ranges::find(op.attrs, condition.attr, &Attr::name);
  std::vector<std::string> tests;
  tests.reserve(condition.values.size());
  for (const std::string& value : condition.values) {
    tests.push_back(prefix + attr.name + " == " + attr.choices->type + "::" + value);
  }
  return "(" + join(tests, " || ") + ")";
}

bool takes_device(const Op& op) {
  return !op.outputs.empty() && std::ranges::all_of(op.inputs, [](const Input& input) {
    return input.optional || input.kind == Kind::rank_table || input.place == Place::host;
  });
}

bool has_options(const Op& op) {
  return !std::ranges::all_of(op.attrs, &Attr::required) || std::ranges::any_of(op.inputs, &Input::optional);
}

std::string options_type(const Op& op) { return camel_case(op.name) + "Options"; }

Signatures::Signatures(const Op& op, bool with_extras, bool with_defaults) : name(op.name) {
  std::vector<std::string> destinations;
  for (const Output& output : op.outputs) {
    if (output.only_when && !with_extras) continue;
    if (output.only_when) name += "_with_" + output.name;
    outputs.push_back(output);
    destinations.push_back(value_type(output.kind) + "& " + output.name);
  }
  const bool several = outputs.size() > 1;
  values = several ? camel_case(name) + "Outputs" : value_type(outputs[0].kind);
  specs = several ? camel_case(name) + "Specs" : spec_type(outputs[0].kind);

  std::vector<std::string> declared;
  std::vector<std::string> names;
  const auto add = [&](const std::string& type, const std::string& parameter) {
    declared.push_back(type + " " + parameter);
    names.push_back(parameter);
  };
  for (const Input& input : op.inputs) {
    if (!input.optional) add("const " + value_type(input.kind) + "&", input.name);
  }
  for (const Attr& attr : op.attrs) {
    if (attr.required()) add(parameter_type(attr), attr.name);
  }
  if (has_options(op)) add("const " + options_type(op) + "&", "options");
  if (has_options(op) && with_defaults) declared.back() += " = {}";
  parameters = join(declared);
  arguments = join(names);

  const std::string context =
      with_defaults ? ",\n    const Context& context = Context::shared()" : ", const Context& context";
  allocating = "Result<" + values + "> " + name + "(\n    " + parameters + context + ") noexcept";
  into = "Status " + name + "_into(\n    " + join(destinations) + ", " + parameters + context + ") noexcept";
  spec = "Result<" + specs + "> " + name + "_spec(\n    " + parameters +
         (op.form == Form::selected ? context : "") + ") noexcept";
}

void add_outputs(Code& code, const Signatures& functions) {
  code.line("struct $ {", functions.values);
  for (const Output& output : functions.outputs) code.line("  $ $;", value_type(output.kind), output.name);
  code.line("};\n");
}

std::vector<Signatures> signatures_of(const Op& op, bool with_defaults) {
  std::vector<Signatures> all{{op, false, with_defaults}};
  if (all[0].outputs.size() < op.outputs.size()) all.emplace_back(op, true, with_defaults);
  return all;
}

}  // namespace raglan::gen
