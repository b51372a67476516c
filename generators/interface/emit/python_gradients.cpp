// The Python files that come from the declared gradients: `raglan.gradients`, and the functions of
// `raglan.torch`.
#include <algorithm>

#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/python_parameters.h"
#include "generators/interface/emit/python_types.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

using namespace decl;

std::vector<Parameter> forward_parameters(const Op& op) {
  std::vector<Parameter> parameters = parameters_of(op);
  std::erase_if(parameters, [&](const Parameter& parameter) {
    return std::ranges::count(op.outputs, parameter.name, &Output::name) != 0;
  });
  return parameters;
}

std::vector<Parameter> backward_parameters(const Op& op) {
  std::vector<Parameter> parameters = forward_parameters(op);
  for (const BackwardMember& member : backward_members(op)) {
    if (!member.is_result()) parameters.push_back({member.name, taken_type(member.kind) + " | None", "None"});
  }
  parameters.push_back({"wanted", "Sequence[str] | None", "None"});
  if (!op.gradient.sparse.empty()) parameters.push_back({"sparse", "bool", "False"});
  return parameters;
}

std::string signature(const Op& op, const char* suffix, const std::vector<Parameter>& parameters,
                      bool with_types) {
  return op.name + suffix + parameter_list(parameters, PythonParameters(op).positional, with_types);
}

std::string in_python(bool flag) { return flag ? "True" : "False"; }

std::string kind_in_python(Kind kind) {
  return kind == Kind::tensor ? R"("tensor")" : kind == Kind::tensor_list ? R"("list")" : R"("rank_table")";
}

/// Returns a tuple of `text_of(item)` for each of `items`.
std::string tuple_of(const auto& items, const auto& text_of) {
  return format("($)", join(items, " ", [&](const auto& item) { return text_of(item) + ","; }));
}

std::string declaration_of(const Op& /*op*/, const Input& input) {
  return format(R"(Input("$", $, on_device=$, lod_only=$))", input.name, kind_in_python(input.kind),
                in_python(input.place != Place::host), in_python(input.place == Place::anywhere));
}

std::string declaration_of(const Op& op, const Output& output) {
  const auto input_named = [&](const std::string& name, bool applies = true) {
    return applies && std::ranges::count(op.inputs, name, &Input::name) != 0 ? string_literal(name) : "None";
  };
  return format(R"(Output("$", $, optional=$, dtype=$, dtype_of=$, shape_of=$, lod_of=$, outer_levels_of=$))",
                output.name, kind_in_python(output.kind), in_python(output.optional),
                output.dtype ? string_literal(std::string(raglan::name_of(*output.dtype))) : "None",
                input_named(output.dtype_of, !output.dtype), input_named(output.shape_of),
                input_named(output.lod.of.at(0), output.lod.rule == LodRule::kept),
                input_named(output.lod.of.at(0), output.lod.rule == LodRule::outer_levels));
}

std::string declaration_of(const Op& /*op*/, const Need& need) {
  if (!need.only_when) return format(R"("$": None)", need.name);
  return format(R"("$": ("$", $))", need.name, need.only_when->attr,
                tuple_of(need.only_when->values, string_literal));
}

void add_torch_declaration(Code& code, const Op& op) {
  const auto declared = [&](const auto& part) { return declaration_of(op, part); };
  code.line("\n\n_$ = declare(\n    Operator(\n        \"$\",", op.name, op.name);
  code.line("        inputs=$,\n        outputs=$,", tuple_of(op.inputs, declared),
            tuple_of(op.outputs, declared));
  code.line("        gives_view=$,\n        broadcasts=$,", in_python(op.form == Form::derived),
            in_python(op.traits.broadcasts));
  code.line("        has_gradient=$,\n        saves=$,\n        needs={$},\n    )\n)",
            in_python(op.gradient.exists()), in_python(has_forward(op)),
            join(op.gradient.needs, ", ", declared));
}

void add_torch_function(Code& code, const Op& op) {
  std::vector<Parameter> parameters = forward_parameters(op);
  for (const Output& output : optional_outputs(op)) parameters.push_back({output.name, "bool", "False"});
  if (!op.gradient.sparse.empty()) parameters.push_back({"sparse", "bool", "False"});
  std::vector<std::string> inputs;
  std::vector<std::string> options;
  for (Parameter& parameter : parameters) {
    const bool is_input = std::ranges::count(op.inputs, parameter.name, &Input::name) != 0;
    if (is_input) parameter.type = "Any";
    (is_input ? inputs : options).push_back(format(R"("$": $)", parameter.name, parameter.name));
  }
  code.line("\n\ndef $ -> Any:", signature(op, "", parameters, true));
  code.line(R"(    r"""$ This is `raglan.$` on PyTorch's tensors.""")", op.summary, op.name);
  code.line("    return call(_$, {$}, {$})", op.name, join(inputs), join(options));
}

}  // namespace

std::vector<std::string> gradient_functions(const Ops& ops) {
  std::vector<std::string> names;
  for (const Op* op : ops) {
    if (has_forward(*op)) names.push_back(op->name + "_forward");
    if (op->gradient.exists()) names.push_back(op->name + "_backward");
  }
  return names;
}

std::string python_forward_doc(const Op& op) {
  Code doc = Code().line("$\n--\n", signature(op, "_forward", forward_parameters(op), false));
  return doc
      .paragraph("", format("Computes `raglan.$`, and saves $ for `$_backward`. It returns ($).", op.name,
                            op.gradient.saves, op.name, join(forward_results(op))))
      .text();
}

std::string python_backward_doc(const Op& op) {
  Code doc = Code().line("$\n--\n", signature(op, "_backward", backward_parameters(op), false));
  doc.paragraph("", format("Returns a dict with the gradients of the inputs of `raglan.$`, by name. $",
                           op.name, describe_gradient(op)));
  doc.line("\nParameters\n----------");
  for (const BackwardMember& member : backward_members(op)) {
    if (!member.is_result()) doc.line("$", member.name).paragraph("    ", member.doc);
  }
  doc.line("wanted").paragraph("    ",
                               "The names of the inputs. By default, every float input that is given.");
  if (const std::string& table = op.gradient.sparse; !table.empty()) {
    doc.line("sparse").paragraph(
        "    ",
        format(R"(If it is true, "$" has only the rows that were used, and "$_rows" has their numbers.)",
               table, table));
  }
  return doc.text();
}

std::string python_gradients_module(const Ops& ops) {
  const std::vector<std::string> names = gradient_functions(ops);
  Code code =
      python_file().line(R"("""The backward pass of each operator, for training without PyTorch.""")");
  for (const std::string& name : names) code.line("from raglan._core import $", name);
  code.line("\n__all__ = [$]", join(names, ", ", string_literal));
  return code.line("for _name in __all__:\n    globals()[_name].__module__ = __name__").text();
}

std::string python_gradients_stubs(const Ops& ops) {
  Code code = python_file().line("from collections.abc import Sequence");
  code.line("from typing import Any, Literal, SupportsFloat, SupportsIndex\n");
  code.line(
      "from raglan._core import RankTable, Tensor\nfrom raglan._types import DTypeLike, Integers, "
      "TensorLike\n");
  code.line("__all__ = [$]\n", join(gradient_functions(ops), ", ", string_literal));
  for (const Op* op : ops) {
    if (has_forward(*op)) {
      code.line("def $ -> tuple[$]: ...", signature(*op, "_forward", forward_parameters(*op), true),
                join(forward_results(*op), ", ", [](const std::string&) { return "Tensor"; }));
    }
    if (op->gradient.exists()) {
      code.line("def $ -> dict[str, Any]: ...", signature(*op, "_backward", backward_parameters(*op), true));
    }
  }
  return code.text();
}

std::string python_torch_functions(const Ops& ops) {
  Code code = python_file().line("from __future__ import annotations\n");
  code.line("from typing import Any, Literal, SupportsFloat, SupportsIndex\n");
  code.line("from raglan._initializer import Initializer\nfrom raglan._types import DTypeLike, Integers");
  code.line("from raglan.torch._calls import call");
  code.line("from raglan.torch._declarations import Input, Operator, Output, declare\n");
  code.line("__all__ = [$]", join(ops, ", ", [](const Op* op) { return string_literal(op->name); }));
  for (const Op* op : ops) {
    add_torch_declaration(code, *op);
    add_torch_function(code, *op);
  }
  return code.text();
}

}  // namespace raglan::gen
