#include "generators/interface/emit/c_types.h"

#include <algorithm>
#include <cctype>

#include "generators/interface/emit/code.h"

namespace raglan::gen {
namespace {

using namespace decl;

/// How the body of a C function refers to a part of `argument`.
std::string part_of(const CArgument& argument, const std::string& part) {
  return argument.required ? part : "options->" + part;
}

/// An attribute that C passes by value.
struct Plain {
  std::string type;
  std::string value;
  std::string default_value;
};

/// `given` is the expression for the value that the C caller passed.
Plain plain(const Attr& attr, const std::string& given) {
  const std::string& default_value = attr.default_value;
  const auto of_enum = [&](const std::string& type, const std::string& prefix, std::size_t count) {
    return Plain{type,
                 format(R"($(c::checked_choice("$", $, $)))",
                        attr.choices != nullptr ? attr.choices->type : "DType", attr.name, given, count),
                 upper_case(prefix + "_" + default_value)};
  };
  switch (attr.type) {
    case AttrType::boolean: return {"bool", given, default_value};
    case AttrType::integer: return {"int64_t", given, default_value};
    case AttrType::real: return {"double", given, default_value};
    case AttrType::seed: return {"uint64_t", given, default_value};
    case AttrType::dtype: return of_enum("raglan_dtype", "raglan", all_dtypes.size());
    case AttrType::choice:
      return of_enum(c_type(*attr.choices), c_type(*attr.choices), attr.choices->values.size());
    default: {
      const bool is_integer = default_value.find_first_not_of("-0123456789") == std::string::npos;
      return {"raglan_scalar", format("c::scalar($)", given),
              format("{$, $, $}", default_value, is_integer ? default_value : "0",
                     is_integer ? "true" : "false")};
    }
  }
}

void pass_plainly(CArgument& argument, const Attr& attr) {
  const auto [type, value, default_value] =
      plain(attr, (attr.optional ? "*" : "") + part_of(argument, attr.name));
  argument.parts = {
      {attr.optional ? "const " + type + "*" : type, attr.name, attr.optional ? "NULL" : default_value}};
  argument.value = value;
}

/// Passes `parts` to a `function` of "bindings/c/arguments.h".
void pass_to(CArgument& argument, const std::string& function, std::vector<CArgument::Part> parts) {
  argument.value = "c::" + function + "(\"" + argument.name + "\"";
  for (const CArgument::Part& part : parts) argument.value += ", " + part_of(argument, part.name);
  argument.value += ")";
  argument.parts = std::move(parts);
}

}  // namespace

CArgument in_c(const Input& input) {
  CArgument argument{.name = input.name, .doc = input.doc, .required = !input.optional};
  pass_to(argument, "value", {{"const " + c_handle(input.kind) + "*", input.name, "NULL"}});
  if (input.optional) argument.is_given = part_of(argument, input.name) + " != nullptr";
  return argument;
}

CArgument in_c(const Attr& attr) {
  const std::string& name = attr.name;
  CArgument argument{.name = name, .doc = attr.doc, .required = attr.required()};
  const auto pointer = [&](const std::string& type, const std::string& suffix = "") {
    return CArgument::Part{"const " + type + "*", name + suffix, "NULL"};
  };
  const CArgument::Part size{"size_t", name + "_size", "0"};
  if (attr.optional) argument.is_given = part_of(argument, name) + " != nullptr";
  switch (attr.type) {
    case AttrType::integer_list:
      pass_to(argument, attr.required() ? "list" : "integers", {pointer("int64_t"), size});
      break;
    case AttrType::text: pass_to(argument, "present", {pointer("char")}); break;
    case AttrType::text_list: pass_to(argument, "texts", {pointer("char* const"), size}); break;
    case AttrType::initializer: pass_to(argument, "value", {pointer("raglan_initializer")}); break;
    case AttrType::initializer_list:
      pass_to(argument, "initializers", {pointer("raglan_initializer* const"), size});
      break;
    case AttrType::constant_value:
      pass_to(argument, "constant", {pointer("raglan_scalar"), pointer("raglan_tensor", "_tensor")});
      argument.is_given.clear();
      break;
    case AttrType::named_tensors:
      pass_to(argument, "tensors_by_name",
              {pointer("char* const", "_names"), pointer("raglan_tensor* const"), size});
      break;
    default: pass_plainly(argument, attr);
  }
  return argument;
}

CArgument in_c(const Output& output) {
  return {
      .name = output.name,
      .doc = output.doc +
             " This output is optional. To get it, point this member at a handle: the allocating function "
             "sets the handle, and `_into` writes into the handle's tensor.",
      .required = false,
      .parts = {{"raglan_tensor**", output.name, "NULL"}},
      .value = "options->" + output.name,
      .is_given = format("options->$ != nullptr", output.name),
      .is_output = true};
}

std::string c_handle(Kind kind) {
  return kind == Kind::tensor        ? "raglan_tensor"
         : kind == Kind::tensor_list ? "raglan_tensor_list"
                                     : "raglan_rank_table";
}

std::string c_spec_handle(Kind kind) {
  return kind == Kind::tensor_list ? "raglan_spec_list" : "raglan_spec";
}

std::string c_type(const Choices& choices) {
  std::string type = "raglan";
  for (const unsigned char c : choices.type) {
    if (std::isupper(c) != 0) type += '_';
    type += static_cast<char>(std::tolower(c));
  }
  return type;
}

std::string upper_case(std::string text) {
  std::ranges::transform(text, text.begin(), [](unsigned char c) { return std::toupper(c); });
  return text;
}

}  // namespace raglan::gen
