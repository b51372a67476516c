// The Python files that come from the declarations: signatures, types and docstrings.
#include <algorithm>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/python_parameters.h"
#include "generators/interface/emit/signatures.h"
#include "generators/ops/init/initializers.h"

namespace raglan::gen {
namespace {

using namespace decl;

struct Parameter {
  std::string name;
  std::string type;
  std::string default_value{};  ///< Empty if it is required.
};

std::string taken_type(Kind kind) {
  return kind == Kind::tensor        ? "TensorLike"
         : kind == Kind::tensor_list ? "Sequence[TensorLike]"
                                     : "RankTable";
}

std::string given_type(Kind kind) { return kind == Kind::tensor_list ? "list[Tensor]" : value_type(kind); }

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

/// Options may be positional only if MXNet has the initializer, because users then know their order.
bool takes_positions(const Initializer& initializer) { return !initializer.page.mxnet.name.empty(); }

void add_docstring(Code& code, const ReferenceEntry& entry) {
  std::vector<std::string> lines = split(python_docstring(entry), '\n');
  for (std::string& line : lines) line = line.empty() ? "" : "    " + line;
  code.line(R"(    r"""$    """)", join(lines, "\n").substr(4));
}

/// Emits one overload's stub. The optional outputs in `asked` get the type and the default of `request`.
void add_stub(Code& code, const Op& op, const std::vector<Output>& asked, const Parameter& request,
              const std::string& result) {
  std::vector<Parameter> parameters = parameters_of(op);
  for (const Output& output : asked) {
    *std::ranges::find(parameters, output.name, &Parameter::name) = {output.name, request.type,
                                                                     request.default_value};
  }
  code.line("\n$def $$ -> $:", optional_outputs(op).empty() ? "" : "@overload\n", op.name,
            parameter_list(parameters, PythonParameters(op).positional, true), result);
  add_docstring(code, {.group = "", .op = op});
}

void add_stubs(Code& code, const Op& op) {
  const Signatures own(op);
  const std::vector<Output> optional = optional_outputs(op);
  add_stub(code, op, {}, {}, own.outputs.size() > 1 ? own.values : given_type(own.outputs[0].kind));
  for (const Output& output : optional) {
    add_stub(code, op, {output}, {"", "Literal[True] | Array"}, Signatures(op, &output).values);
  }
  if (optional.size() > 1) add_stub(code, op, optional, {"", "bool | Array", "False"}, "tuple[Tensor, ...]");
}

/// Emits `__all__` and the named tuples.
void add_names(Code& code, const Ops& ops) {
  std::vector<std::string> names;
  for (const Op* op : ops) {
    names.push_back(string_literal(op->name));
    for (const Signatures& functions : signatures_of(*op)) {
      if (functions.outputs.size() == 1 || !is_first_of_its_name(functions)) continue;
      names.push_back(string_literal(functions.values));
      code.line("\nclass $(NamedTuple):", functions.values);
      for (const Output& output : functions.outputs) {
        const bool hides_method = output.name == "index" || output.name == "count";
        code.line("    $: $$", output.name, given_type(output.kind),
                  hides_method ? "  # type: ignore[assignment]" : "");
      }
    }
  }
  code.line("\n__all__ = [$]", join(names));
}

Code python_file() { return Code().line("# Generated from the operator declarations. Do not edit."); }

}  // namespace

std::string python_synopsis(const ReferenceEntry& entry) {
  const std::vector<Parameter> parameters = parameters_of(entry.op);
  if (const Initializer* initializer = entry.initializer) {
    return initializer->type +
           parameter_list(parameters, takes_positions(*initializer) ? SIZE_MAX : 0, false);
  }
  return entry.op.name + parameter_list(parameters, PythonParameters(entry.op).positional, false);
}

std::string python_docstring(const ReferenceEntry& entry) {
  Code text;
  const auto add_items = [&](const auto& arguments) {
    for (const auto& argument : arguments) {
      text.paragraph("", argument.name + " : " + describe(facts_of(argument)))
          .paragraph("    ", meaning_of(argument));
    }
  };
  add_rule(text, "", entry.op);
  if (entry.initializer != nullptr) text.line("").paragraph("", describe(*entry.initializer));
  if (!entry.op.inputs.empty() || !entry.op.attrs.empty()) text.line("\nParameters\n----------");
  add_items(entry.op.inputs);
  add_items(entry.op.attrs);
  if (takes_device(entry.op)) {
    text.line("device : optional")
        .paragraph("    ",
                   "The device for the result, such as `cuda`. By default, the device of `out`, or the CPU.");
  }
  for (const Output& output : entry.op.outputs) {
    if (entry.initializer != nullptr || output.kind == Kind::rank_table) continue;
    text.line("$ : optional", output.name)
        .paragraph("    ", output.optional
                               ? "True to get this output too, or a tensor or array to write it into."
                               : "Where to write the result.");
  }
  if (!entry.op.outputs.empty()) text.line("\nReturns\n-------");
  add_items(entry.op.outputs);
  return text.text();
}

std::string python_operators_module(const Ops& ops) {
  Code code = python_file().line("from typing import NamedTuple\n\nfrom raglan._core import Tensor");
  for (const Op* op : ops) code.line("from raglan._core import $", op->name);
  add_names(code, ops);
  return code.line("for _name in __all__:\n    globals()[_name].__module__ = \"raglan\"").text();
}

std::string python_operators_stubs(const Ops& ops) {
  Code code = python_file().line("from collections.abc import Sequence");
  code.line("from typing import Literal, NamedTuple, SupportsFloat, SupportsIndex, overload\n");
  code.line("from raglan._core import RankTable, Tensor\nfrom raglan._initializer import Initializer");
  code.line("from raglan._types import Array, DTypeLike, Integers, TensorLike");
  add_names(code, ops);
  for (const Op* op : ops) add_stubs(code, *op);
  return code.text();
}

std::string python_initializers_module() {
  Code code = python_file().line("from __future__ import annotations\n");
  code.line("from collections.abc import Mapping, Sequence\nfrom dataclasses import dataclass");
  code.line("from typing import Literal, SupportsFloat, SupportsIndex\n");
  code.line("from raglan._initializer import Initializer\nfrom raglan._types import TensorLike");
  std::vector<std::string> names;
  for (const Initializer& initializer : initializers) {
    const ReferenceEntry entry = entry_of(initializer);
    names.push_back(string_literal(initializer.type));
    code.line("\n\n@dataclass(frozen=True$)\nclass $(Initializer):",
              takes_positions(initializer) ? "" : ", kw_only=True", initializer.type);
    add_docstring(code, entry);
    code.line("\n    _kind = \"$\"", entry.op.name);
    for (const auto& [name, type, default_value] : parameters_of(entry.op)) {
      code.line("    $: $$", name, type, default_value.empty() ? "" : " = " + default_value);
    }
  }
  return code.line("\n\n__all__ = [$]", join(names)).text();
}

}  // namespace raglan::gen
