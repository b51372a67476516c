#include "generators/interface/emit/describe.h"

#include <algorithm>
#include <array>

#include "generators/interface/emit/formula.h"

namespace raglan::gen {
namespace {

using namespace decl;

std::string marked(const std::string& name) { return "`" + name + "`"; }

std::string one_marked(std::vector<std::string> names) {
  std::ranges::transform(names, names.begin(), marked);
  return one_of(names);
}

std::string type_in_words(const Attr& attr) {
  switch (attr.type) {
    case AttrType::boolean: return "true or false";
    case AttrType::integer: return "integer";
    case AttrType::integer_list: return "list of integers";
    case AttrType::dtype: return "dtype";
    case AttrType::choice: return one_marked(attr.choices->values);
    case AttrType::seed: return "64-bit integer";
    case AttrType::text: return "text";
    case AttrType::text_list: return "list of texts";
    case AttrType::initializer: return "initializer";
    case AttrType::initializer_list: return "list of initializers";
    case AttrType::constant_value: return "number, nested lists or tensor";
    case AttrType::named_tensors: return "tensors by name";
    default:
      return std::array{"number", "finite number", "finite number, 0 or more", "finite number above 0"}.at(
          static_cast<int>(attr.range));
  }
}

std::string where(Place place) { return place == Place::host ? ", always on the host" : ""; }

std::string lod_in_words(const OutputLod& lod) {
  std::string source = "that of " + one_marked(lod.of);
  switch (lod.rule) {
    case LodRule::none: return "none";
    case LodRule::kept: return source;
    case LodRule::kept_if:
      return source + (lod.of.size() > 1 ? " (the first that has one)" : "") + ", if " + lod.text;
    case LodRule::outer_levels: return source + ", without its last level";
    case LodRule::rebuilt: return source + ", " + lod.text;
    default: return lod.text;
  }
}

}  // namespace

std::string describe(const DTypes& dtypes) {
  if (dtypes == any_dtype) return "any dtype";
  std::vector<std::string> names;
  for (const DType dtype : dtypes) names.emplace_back(raglan::name_of(dtype));
  return one_of(names);
}

std::string describe(const Ranks& ranks) {
  return std::to_string(ranks.min) + (ranks.max == ranks.min ? "" : " to " + std::to_string(ranks.max));
}

std::string describe(const Condition& condition) {
  return condition.attr + " is " + one_of(condition.values);
}

Facts facts_of(const Input& input) {
  if (input.kind == Kind::rank_table) return {"rank table"};
  std::string type = input.kind == Kind::tensor_list ? "list of tensors of " : "tensor of ";
  type +=
      input.same_dtype_as.empty() ? describe(input.dtypes) : "the dtype of " + marked(input.same_dtype_as);
  for (const auto& [condition, dtypes] : input.dtypes_when) {
    type += "; " + describe(dtypes) + " for " + one_marked(condition.values);
  }
  return {.type = (input.optional ? "optional " : "") + type + where(input.place),
          .shape = "rank " + describe(input.ranks),
          .lod = input.needs_lod ? "required" : "optional"};
}

Facts facts_of(const Attr& attr) {
  return {.type = type_in_words(attr) + (attr.minimum ? ", at least " + std::to_string(*attr.minimum) : ""),
          .default_value = attr.required() ? "required"
                           : attr.optional ? "optional"
                                           : marked(attr.default_value)};
}

Facts facts_of(const Output& output) {
  if (output.kind == Kind::rank_table) return {"rank table"};
  std::vector<std::string> remarks;
  if (!output.in_place_of.empty()) {
    remarks.push_back("It may be " + one_marked(output.in_place_of) + " itself, to work in place.");
  }
  if (const auto& when = output.only_when) {
    remarks.push_back(format("This output is optional, and is available only when $ is $.",
                             marked(when->attr), one_marked(when->values)));
  } else if (output.optional) {
    remarks.emplace_back("This output is optional.");
  }
  const std::string dtype = output.dtype                 ? describe(DTypes{*output.dtype})
                            : output.dtype_of == "dtype" ? marked(output.dtype_of)
                                                         : "the dtype of " + marked(output.dtype_of);
  return {.type = (output.kind == Kind::tensor_list ? "list of tensors of " : "tensor of ") + dtype +
                  where(output.place),
          .shape = output.shape_of == "shape" ? "the sizes in `shape`"
                   : !output.shape_of.empty() ? "the shape of " + marked(output.shape_of)
                   : !output.rank_of.empty()  ? "the rank of " + marked(output.rank_of)
                                              : "rank " + describe(output.ranks),
          .lod = lod_in_words(output.lod),
          .remark = join(remarks, " ")};
}

std::string describe(const Facts& facts) {
  const auto part = [](const std::string& label, const std::string& text) {
    return text.empty() ? "" : "; " + label + text;
  };
  return facts.type + part("", facts.shape) + part("LoD: ", facts.lod) +
         part(facts.default_value.starts_with('`') ? "default " : "", facts.default_value);
}

std::string describe(const Initializer& initializer) {
  return "It fills a tensor of rank " + describe(initializer.ranks) + ", and of " +
         describe(initializer.floats_only ? floats : any_dtype) + "." +
         (initializer.aliases.empty() ? "" : " A spec may also call it " + one_of(initializer.aliases) + ".");
}

void add_rule(Code& code, const std::string& prefix, const Op& op) {
  const std::string blank = prefix.substr(0, prefix.find(' '));
  code.paragraph(prefix, op.summary).line("$", blank);
  if (!op.formula.empty()) code.line("$    $\n$", prefix, plain_formula(op.formula), blank);
  code.paragraph(prefix, op.rule);
}

}  // namespace raglan::gen
