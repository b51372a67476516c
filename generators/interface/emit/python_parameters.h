// The order of a Python function's parameters, which the extension, the stubs and the pages share.
#pragma once

#include <algorithm>
#include <functional>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/gradient.h"

namespace raglan::gen {

/// Required inputs and attributes may be positional, as may optional inputs if no attribute is required. The
/// other parameters are keyword-only, so that later versions can add to them in any order.
struct PythonParameters {
  explicit PythonParameters(const decl::Op& op) {
    const auto add = [&](const auto& arguments, const auto& is_wanted) {
      for (const auto& argument : arguments) {
        if (std::invoke(is_wanted, argument)) names.push_back(argument.name);
      }
    };
    add(op.inputs, std::not_fn(&decl::Input::optional));
    add(op.attrs, &decl::Attr::required);
    required = names.size();
    add(op.inputs, &decl::Input::optional);
    positional = std::ranges::any_of(op.attrs, &decl::Attr::required) ? required : names.size();
    add(op.attrs, std::not_fn(&decl::Attr::required));
    if (takes_device(op)) names.emplace_back("device");
    add(op.outputs, [](const decl::Output& output) { return output.kind != decl::Kind::rank_table; });
  }

  /// The parameters of `NAME_forward`, which are the operator's without its outputs.
  static PythonParameters of_forward(const decl::Op& op) {
    PythonParameters parameters(op);
    for (const decl::Output& output : op.outputs) std::erase(parameters.names, output.name);
    return parameters;
  }

  static PythonParameters of_backward(const decl::Op& op) {
    PythonParameters parameters = of_forward(op);
    for (const BackwardMember& member : backward_members(op)) {
      if (!member.is_result()) parameters.names.push_back(member.name);
    }
    parameters.names.emplace_back("wanted");
    if (!op.gradient.sparse.empty()) parameters.names.emplace_back("sparse");
    return parameters;
  }

  [[nodiscard]] std::size_t place_of(const std::string& name) const {
    return std::ranges::find(names, name) - names.begin();
  }
  [[nodiscard]] std::string index(const std::string& name) const { return std::to_string(place_of(name)); }

  std::vector<std::string> names;
  std::size_t required, positional;
};

}  // namespace raglan::gen
