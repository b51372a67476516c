#include "generators/interface/emit/reference_entry.h"

#include <algorithm>
#include <cctype>

#include "generators/ops/init/initializers.h"

namespace raglan::gen {
namespace {

using namespace decl;

void add_arguments(std::set<std::string>& names, const Op& op) {
  for (const Input& input : op.inputs) {
    names.insert(input.name);
    if (input.kind == Kind::rank_table) names.insert({"indices", "lengths"});
  }
  for (const Output& output : op.outputs) {
    names.insert(output.name);
    if (output.kind == Kind::rank_table) names.insert({"indices", "lengths"});
  }
  for (const Attr& attr : op.attrs) {
    names.insert(attr.name);
    if (attr.choices == nullptr) continue;
    names.insert(attr.choices->values.begin(), attr.choices->values.end());
    for (const Choices::Alias& alias : attr.choices->aliases) names.insert(alias.name);
  }
}

}  // namespace

const std::vector<ReferenceEntry>& all_entries() {
  static const std::vector<ReferenceEntry> all = [] {
    std::vector<ReferenceEntry> entries;
    for (const decl::OpFile& file : decl::catalog()) {
      for (const decl::Op* op : file.ops) entries.push_back({file.group, *op});
    }
    std::ranges::transform(decl::initializers, std::back_inserter(entries), entry_of);
    return entries;
  }();
  return all;
}

const ReferenceEntry* entry_named(const std::string& name) {
  const auto found =
      std::ranges::find_if(all_entries(), [&](const ReferenceEntry& entry) { return entry.op.name == name; });
  return found == all_entries().end() ? nullptr : &*found;
}

std::set<std::string> names_in(const ReferenceEntry& entry) {
  std::set<std::string> names;
  add_arguments(names, entry.op);
  if (entry.initializer != nullptr) add_arguments(names, entry_named("initialize")->op);
  return names;
}

std::string name_of(const decl::Initializer& initializer) {
  std::string name = initializer.type;
  std::ranges::transform(name, name.begin(), [](unsigned char c) { return std::tolower(c); });
  return name;
}

ReferenceEntry entry_of(const decl::Initializer& initializer) {
  return {.group = initializer_group,
          .op = {.name = name_of(initializer),
                 .summary = initializer.summary,
                 .formula = initializer.formula,
                 .rule = initializer.rule,
                 .attrs = initializer.options,
                 .page = initializer.page},
          .initializer = &initializer};
}

}  // namespace raglan::gen
