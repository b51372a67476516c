#include <algorithm>

#include "tests/samples/sample.h"

namespace raglan::test {
namespace {

using decl::AttrType;

void add_other_values(std::vector<Variant>& variants, const Variant& usual, const decl::Attr& attr) {
  const auto add = [&](const std::string& text, const registry::Attribute& value) {
    Variant& variant = variants.emplace_back(usual);
    variant.title += " " + attr.name + "=" + text;
    variant.attrs[attr.name] = value;
  };
  const auto add_number = [&](std::int64_t number) { add(std::to_string(number), Scalar(number)); };
  if (attr.type == AttrType::boolean) {
    add_number(attr.default_value == "true" ? 0 : 1);
  } else if (attr.type == AttrType::choice) {
    const std::vector<std::string>& values = attr.choices->values;
    for (const std::string& value : values) {
      if (value != (attr.required() ? values[0] : attr.default_value)) add(value, value);
    }
  } else if (attr.name == "axis") {
    add_number(attr.default_value == "0" ? -1 : 0);
  } else if (attr.minimum >= 0 && !attr.default_value.empty()) {
    add_number(std::stoll(attr.default_value) + 1);
  }
}

}  // namespace

const decl::Attr* Variant::attr(const std::string& name) const {
  const auto found = std::ranges::find(op->attrs, name, &decl::Attr::name);
  return found != op->attrs.end() ? &*found : nullptr;
}

decl::DTypes Variant::dtypes() const {
  if (name() == "initialize") return decl::floats;
  decl::DTypes most;
  for (const decl::Input& input : op->inputs) {
    if (input.same_dtype_as.empty() && input.dtypes.size() > most.size()) most = input.dtypes;
  }
  return most.empty() ? decl::any_dtype : most;
}

const std::vector<Variant>& all_operators() {
  static const std::vector<Variant> all = [] {
    std::vector<Variant> variants;
    for (const decl::OpFile& file : decl::catalog()) {
      for (const decl::Op* op : file.ops) variants.push_back({op, file.family});
    }
    return variants;
  }();
  return all;
}

const std::vector<Variant>& all_variants() {
  static const std::vector<Variant> all = [] {
    std::vector<Variant> variants;
    for (const Variant& usual : all_operators()) {
      variants.push_back(usual);
      for (const decl::Attr& attr : usual.op->attrs) add_other_values(variants, usual, attr);
      if (std::ranges::any_of(usual.op->inputs, &decl::Input::optional)) {
        Variant& bare = variants.emplace_back(usual);
        bare.title += " without optional inputs";
        bare.with_optional_inputs = false;
      }
    }
    return variants;
  }();
  return all;
}

}  // namespace raglan::test
