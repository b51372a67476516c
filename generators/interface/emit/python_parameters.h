// The order of a Python function's parameters, which the extension, the stubs and the pages share.
#pragma once

#include <algorithm>
#include <functional>

#include "generators/interface/emit/code.h"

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

  [[nodiscard]] std::size_t place_of(const std::string& name) const {
    return std::ranges::find(names, name) - names.begin();
  }
  [[nodiscard]] std::string index(const std::string& name) const { return std::to_string(place_of(name)); }

  std::vector<std::string> names;
  std::size_t required, positional;
};

}  // namespace raglan::gen
