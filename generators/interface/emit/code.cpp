#include "generators/interface/emit/code.h"

#include <algorithm>
#include <stdexcept>

namespace raglan::gen {

using namespace decl;

Code source_file() { return Code().line("// Generated from the operator declarations. Do not edit."); }

Code header_file() { return source_file().line("#pragma once\n"); }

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
    // Options outlive their braced initializer, so a list option must own its values. An omitted list is an
    // empty vector, because a braced list cannot initialize a `std::optional`.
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
  const std::string default_value = attr.required() ? ""
                                    : attr.optional ? "{}"
                                                    : " = " + attr_value(attr, attr.default_value);
  return attr_type(attr) + " " + attr.name + default_value + ";";
}

std::string struct_of(const Initializer& initializer) {
  std::string fields;
  for (const Attr& option : initializer.options) fields += "\n  " + field_of(option);
  return "struct init::" + initializer.type + " {" + fields + (fields.empty() ? "};" : "\n};");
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

}  // namespace raglan::gen
