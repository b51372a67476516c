#include "docgen/cases.h"

#include <algorithm>
#include <stdexcept>

#include "docgen/within.h"
#include "generators/interface/emit/code.h"

namespace raglan::docgen {
namespace {

using decl::Attr;
using decl::Input;
using decl::Op;

bool mentions(const Node& node, const std::string& name) {
  return node.word == name ||
         std::ranges::any_of(node.items, [&](const Node& item) { return mentions(item, name); });
}

/// Returns `script` with the argument `name` of its call set to `text`, and with unused variables removed.
Script with(Script script, const Op& op, const std::string& name, const std::string& text) {
  Node value = parse("f(" + name + "=" + text + ")")[0].items[0];
  if (const auto given = arguments_of(script.back(), op); given.contains(name)) {
    value.label = given.at(name)->label;
    *given.at(name) = value;
  } else {
    script.back().items.push_back(value);
  }
  for (auto node = script.end() - 1; node != script.begin();) {
    --node;
    const auto needs_it = [&](const Node& later) { return mentions(later, node->label); };
    if (std::none_of(node + 1, script.end(), needs_it)) node = script.erase(node);
  }
  return script;
}

std::vector<int> ranks_outside(const decl::Ranks& ranks) {
  std::vector<int> outside{ranks.min - 1, ranks.max + 1};
  std::erase_if(outside, [](int rank) { return rank < 0 || rank > max_rank; });
  return outside;
}

/// A value for one argument that violates a declared limit.
struct Violation {
  std::string title, argument, value;
};

void add_violations(std::vector<Violation>& violations, const Input& input) {
  if (input.kind == decl::Kind::rank_table) return;
  const auto add = [&](const std::string& what, DType dtype, int rank, bool with_lod) {
    std::string value = std::string(rank, '[') + "1" + std::string(rank, ']');
    if (with_lod || dtype != DType::float32) {
      value = std::string(name_of(dtype)) + "(" + value + (with_lod ? ", lod=[[0, 1]])" : ")");
    }
    const bool is_list = input.kind == decl::Kind::tensor_list;
    violations.push_back({"`" + input.name + "` " + what, input.name, is_list ? "[" + value + "]" : value});
  };
  const int rank = std::max(input.ranks.min, 1);
  if (!input.same_dtype_as.empty()) add("of another dtype", DType::float64, rank, input.needs_lod);
  for (const DType dtype : {DType::int32, DType::float32, DType::int8}) {
    if (std::ranges::count(input.dtypes, dtype) != 0) continue;
    add("of another dtype", dtype, rank, input.needs_lod);
    break;
  }
  if (input.needs_lod) add("without a LoD", input.dtypes[0], rank, false);
  for (const int outside : ranks_outside(input.ranks)) {
    if (outside > 0 || !input.needs_lod) {
      add("of rank " + std::to_string(outside), input.dtypes[0], outside, input.needs_lod);
    }
  }
}

std::vector<Violation> violations_of(const gen::ReferenceEntry& entry) {
  std::vector<Violation> violations;
  if (const decl::Initializer* initializer = entry.initializer) {
    if (initializer->floats_only) violations.push_back({"Integers", "dtype", "int32"});
    for (const int rank : ranks_outside(initializer->ranks)) {
      violations.push_back({"Rank " + std::to_string(rank), "shape",
                            "[" + gen::join(std::vector<std::string>(rank, "4")) + "]"});
    }
    return violations;
  }
  for (const Input& input : entry.op.inputs) add_violations(violations, input);
  for (const Attr& attr : entry.op.attrs) {
    if (attr.minimum) {
      violations.push_back({"`" + attr.name + "` too low", attr.name, std::to_string(*attr.minimum - 1)});
    }
  }
  return violations;
}

/// Returns the call that takes the entry's own arguments. For an initializer, it is nested in `initialize`.
const Node& own_call(const Script& script, const gen::ReferenceEntry& entry) {
  const Op& op = operator_of(entry);
  if (script.back().word != op.name) throw std::invalid_argument("it must end in a call of " + op.name);
  const Node& call =
      entry.initializer == nullptr ? script.back() : *arguments_of(script.back(), op).at("initializer");
  if (call.word != entry.op.name) throw std::invalid_argument("it must use " + entry.op.name);
  return call;
}

}  // namespace

const Op& operator_of(const gen::ReferenceEntry& entry) {
  return entry.initializer == nullptr ? entry.op : gen::entry_named("initialize")->op;
}

std::vector<Case> cases_of(const gen::ReferenceEntry& entry) {
  const Op& op = entry.op;
  std::vector<Case> cases;
  const auto add = [&](Case::Role role, const std::string& title, const std::string& note,
                       const Script& script) {
    cases.push_back({role, op.name + "-" + std::to_string(cases.size() + 1), title, note, script});
  };
  std::set<std::string> shown;
  const auto add_declared = [&](Case::Role role, const std::vector<decl::Example>& examples) {
    for (const decl::Example& example : examples) {
      within(op.name + ": " + example.title, [&] {
        add(role, example.title, example.note, parse(example.call));
        for (const auto& [name, value] : arguments_of(own_call(cases.back().script, entry), op)) {
          shown.insert(name);
        }
      });
    }
  };
  add_declared(Case::Role::example, op.page.examples);
  add_declared(Case::Role::edge_case, op.page.edge_cases);
  add_declared(Case::Role::refusal, op.page.refusals);

  const auto require_shown = [&](const auto& argument) {
    if (!shown.contains(argument.name)) {
      throw std::invalid_argument(op.name + ": no example or edge case gives " + argument.name);
    }
  };
  std::ranges::for_each(op.inputs, require_shown);
  std::ranges::for_each(op.attrs, require_shown);
  for (const auto& [title, argument, value] : violations_of(entry)) {
    add(Case::Role::refusal, title, "", with(cases.at(0).script, operator_of(entry), argument, value));
  }
  return cases;
}

}  // namespace raglan::docgen
