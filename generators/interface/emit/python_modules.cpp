// The Python files that come from the declarations: signatures, types and docstrings.
#include <algorithm>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/python_parameters.h"
#include "generators/interface/emit/python_types.h"
#include "generators/interface/emit/signatures.h"
#include "generators/ops/init/initializers.h"

namespace raglan::gen {
namespace {

using namespace decl;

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
