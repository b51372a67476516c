#include <algorithm>

#include "tests/samples/sample.h"

namespace raglan::test {

const decl::Attr* Variant::attr(const std::string& name) const {
  const auto found = std::ranges::find(op->attrs, name, &decl::Attr::name);
  return found != op->attrs.end() ? &*found : nullptr;
}

const decl::Output& Variant::output(const std::string& name) const {
  return *std::ranges::find(op->outputs, name, &decl::Output::name);
}

decl::DTypes Variant::dtypes() const {
  // A sample's initializer draws random floats.
  if (std::ranges::count(op->attrs, decl::AttrType::initializer, &decl::Attr::type) != 0) return decl::floats;
  // Ids count for less than the values that they select.
  const auto width_of = [](const decl::DTypes& dtypes) {
    return dtypes == decl::id_types || dtypes == decl::key_types ? 2 : dtypes.size();
  };
  decl::DTypes most;
  for (const decl::Input& input : op->inputs) {
    const decl::DTypes& taken = gen::dtypes_of(*op, input, attrs);
    if (input.same_dtype_as.empty() && width_of(taken) > width_of(most)) most = taken;
  }
  return most.empty() ? decl::any_dtype : most;
}

const std::vector<Variant>& all_operators() {
  static const std::vector<Variant> all = [] {
    std::vector<Variant> variants;
    for (const decl::OpFile& file : decl::catalog()) {
      for (const decl::Op* op : file.ops) {
        variants.push_back({{op->name}, op, file.group, !file.kernels.empty()});
      }
    }
    return variants;
  }();
  return all;
}

const std::vector<Variant>& all_variants() {
  static const std::vector<Variant> all = [] {
    std::vector<Variant> variants;
    for (const Variant& base : all_operators()) {
      for (const gen::CallVariant& call : gen::variants_of(*base.op)) {
        variants.push_back({call, base.op, base.group, base.has_own_kernels});
      }
    }
    return variants;
  }();
  return all;
}

}  // namespace raglan::test
