#include "generators/interface/emit/python_types.h"

#include <algorithm>

#include "generators/interface/emit/python_parameters.h"

namespace raglan::gen {

using namespace decl;

namespace {

std::string python_type(const Attr& attr) {
  switch (attr.type) {
    case AttrType::boolean: return "bool";
    case AttrType::integer:
    case AttrType::seed: return "SupportsIndex";
    case AttrType::real:
    case AttrType::element: return "SupportsFloat";
    case AttrType::integer_list: return "Integers";
    case AttrType::dtype: return "DTypeLike";
    case AttrType::text: return "str";
    case AttrType::text_list: return "Sequence[str]";
    case AttrType::initializer: return "Initializer | str";
    case AttrType::initializer_list: return "Sequence[Initializer | str]";
    case AttrType::constant_value: return "TensorLike";
    case AttrType::named_tensors: return "Mapping[str, TensorLike]";
    case AttrType::choice: break;
  }
  std::vector<std::string> words;
  for (const Choices::Alias& spelling : attr.choices->spellings()) {
    words.push_back(string_literal(spelling.name));
  }
  return "Literal[" + join(words) + "]";
}

Parameter parameter_of(const Attr& attr) {
  const std::string& default_value = attr.default_value;
  if (attr.optional) return {attr.name, python_type(attr) + " | None", "None"};
  if (attr.required()) return {attr.name, python_type(attr)};
  const bool is_word = attr.type == AttrType::choice || attr.type == AttrType::dtype;
  return {attr.name, python_type(attr),
          is_word                    ? string_literal(default_value)
          : default_value == "true"  ? "True"
          : default_value == "false" ? "False"
                                     : default_value};
}

}  // namespace

std::string taken_type(Kind kind) {
  return kind == Kind::tensor        ? "TensorLike"
         : kind == Kind::tensor_list ? "Sequence[TensorLike]"
                                     : "RankTable";
}

std::string given_type(Kind kind) { return kind == Kind::tensor_list ? "list[Tensor]" : value_type(kind); }

std::vector<Parameter> parameters_of(const Op& op) {
  std::vector<Parameter> all;
  all.reserve(op.inputs.size());
  for (const Input& input : op.inputs) {
    all.push_back({input.name, taken_type(input.kind) + (input.optional ? " | None" : ""),
                   input.optional ? "None" : ""});
  }
  std::ranges::transform(op.attrs, std::back_inserter(all), parameter_of);
  if (takes_device(op)) all.push_back({"device", "object", "None"});
  for (const Output& output : op.outputs) {
    if (output.optional) {
      all.push_back({output.name, "Literal[False]", "False"});
    } else if (output.kind != Kind::rank_table) {
      all.push_back({output.name, taken_type(output.kind) + " | None", "None"});
    }
  }
  const PythonParameters order(op);
  std::ranges::sort(all, {}, [&](const Parameter& parameter) { return order.place_of(parameter.name); });
  return all;
}

std::string parameter_list(const std::vector<Parameter>& parameters, std::size_t positional,
                           bool with_types) {
  std::vector<std::string> parts;
  for (const auto& [name, type, default_value] : parameters) {
    if (parts.size() == positional) parts.emplace_back("*");
    parts.push_back(name + (with_types ? ": " + type : "") +
                    (default_value.empty() ? "" : (with_types ? " = " : "=") + default_value));
  }
  return "(" + join(parts) + ")";
}

}  // namespace raglan::gen
