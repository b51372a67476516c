#include "generators/interface/emit/signatures.h"

#include <algorithm>

namespace raglan::gen {
namespace {

using namespace decl;

int since(const Option& option) {
  return std::visit([](const auto* argument) { return argument->since; }, option);
}

/// Whether the operator was released with no options, and has some now.
bool has_gained_options(const Op& op) { return has_options(op) && since(options_of(op)[0]) > 0; }

std::string member_of(const Input& input) { return format("$ ${};", input_type(input), input.name); }
std::string member_of(const Attr& attr) { return field_of(attr); }
std::string member_of(const Output& output) { return format("Tensor* $ = nullptr;", output.name); }

std::string comment_on(const auto& argument) { return argument.doc; }
std::string comment_on(const Output& output) {
  return output.doc +
         " This output is optional. To get it, point this member at a tensor: the allocating function "
         "replaces the tensor, and `_into` writes into it.";
}

std::string context_parameter(bool with_defaults) {
  return with_defaults ? ",\n    const Context& context = Context::shared()" : ", const Context& context";
}

}  // namespace

std::vector<Option> options_of(const Op& op) {
  std::vector<Option> options;
  for (const Input& input : op.inputs) {
    if (input.optional) options.emplace_back(&input);
  }
  for (const Attr& attr : op.attrs) {
    if (!attr.required()) options.emplace_back(&attr);
  }
  for (const Output& output : op.outputs) {
    if (output.optional) options.emplace_back(&output);
  }
  std::ranges::stable_sort(options, {}, since);
  return options;
}

bool has_options(const Op& op) { return !options_of(op).empty(); }

std::string options_type(const Op& op) { return camel_case(op.name) + "Options"; }

void add_options(Code& code, const Op& op, bool with_comments) {
  const auto add = [&](const auto* argument) {
    if (with_comments) code.paragraph("  /// ", comment_on(*argument));
    code.line("  $", member_of(*argument));
  };
  code.line("struct $ {", options_type(op));
  for (const Option& option : options_of(op)) std::visit(add, option);
  code.line("};\n");
}

std::vector<Output> optional_outputs(const Op& op) {
  return {std::ranges::find_if(op.outputs, &Output::optional), op.outputs.end()};
}

Signatures::Signatures(const Op& op, const Output* extra)
    : op(op),
      extra(extra),
      takes_options(has_options(op)),
      outputs(op.outputs.begin(), std::ranges::find_if(op.outputs, &Output::optional)),
      name(extra != nullptr ? op.name + "_with_" + extra->name : op.name),
      c_name(extra == nullptr && has_gained_options(op) ? name + "_with_options" : name) {
  if (extra != nullptr) outputs.push_back(*extra);
  const bool several = outputs.size() > 1;
  values = several ? camel_case(name) + "Outputs" : value_type(outputs[0].kind);
  specs = several ? camel_case(name) + "Specs" : spec_type(outputs[0].kind);
}

Signatures Signatures::without_options(const Op& op) {
  Signatures functions(op);
  functions.takes_options = false;
  functions.c_name = op.name;
  return functions;
}

std::string Signatures::parameters(bool with_defaults) const {
  std::vector<std::string> all;
  for (const Input& input : op.inputs) {
    if (!input.optional) all.push_back(format("const $& $", value_type(input.kind), input.name));
  }
  for (const Attr& attr : op.attrs) {
    if (attr.required()) all.push_back(format("$ $", parameter_type(attr), attr.name));
  }
  // Where an overload without options exists, a default here would make calls ambiguous.
  const bool has_default = with_defaults && (extra != nullptr || !has_gained_options(op));
  if (takes_options) all.push_back(format("const $& options$", options_type(op), has_default ? " = {}" : ""));
  return join(all);
}

std::string Signatures::arguments() const {
  std::vector<std::string> all;
  for (const Input& input : op.inputs) {
    if (!input.optional) all.push_back(input.name);
  }
  for (const Attr& attr : op.attrs) {
    if (attr.required()) all.push_back(attr.name);
  }
  if (takes_options) all.emplace_back("options");
  return join(all);
}

std::string Signatures::allocating(bool with_defaults) const {
  return format("Result<$> $(\n    $$) noexcept", values, name, parameters(with_defaults),
                context_parameter(with_defaults));
}

std::string Signatures::into(bool with_defaults) const {
  const auto destination = [](const Output& output) {
    return format("$& $", value_type(output.kind), output.name);
  };
  return format("Status $_into(\n    $, $$) noexcept", name, join(outputs, ", ", destination),
                parameters(with_defaults), context_parameter(with_defaults));
}

std::string Signatures::spec(bool with_defaults) const {
  return format("Result<$> $_spec(\n    $$) noexcept", specs, name, parameters(with_defaults),
                op.form == Form::data_dependent ? context_parameter(with_defaults) : "");
}

void add_outputs(Code& code, const Signatures& functions) {
  code.line("struct $ {", functions.values);
  for (const Output& output : functions.outputs) code.line("  $ $;", value_type(output.kind), output.name);
  code.line("};\n");
}

std::vector<Signatures> signatures_of(const Op& op) {
  std::vector<Signatures> all;
  if (has_gained_options(op)) all.push_back(Signatures::without_options(op));
  all.emplace_back(op);
  for (const Output& output : op.outputs) {
    if (output.optional) all.emplace_back(op, &output);
  }
  return all;
}

}  // namespace raglan::gen
