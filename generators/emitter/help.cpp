#include "generators/emitter/code.h"
#include "generators/emitter/emit.h"
#include "generators/init/initializers.h"

namespace raglan::gen {
namespace {

using namespace decl;

std::string type_in_words(const Attr& attr) {
  switch (attr.type) {
    case AttrType::boolean: return "true or false";
    case AttrType::integer: return "integer";
    case AttrType::integer_list: return "list of integers";
    case AttrType::dtype: return "dtype";
    case AttrType::choice: return one_of(attr.choices->values);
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

void add_section(Code& page, const std::string& title, const auto& arguments) {
  if (arguments.empty()) return;
  page.line("\n$:", title);
  for (const auto& argument : arguments) {
    page.paragraph("  ", argument.name + ": " + describe(argument)).paragraph("      ", argument.doc);
  }
}

std::string help_page(const Op& op) {
  Code page;
  page.paragraph("", op.name + ": " + op.summary).line("").paragraph("", op.rule);
  add_section(page, "Inputs", op.inputs);
  add_section(page, "Attributes", op.attrs);
  add_section(page, "Outputs", op.outputs);
  page.line("\nC++:");
  for (const Signatures& functions : signatures_of(op, true)) {
    page.line("  $\n  $\n  $", functions.allocating, functions.into, functions.spec);
  }
  return page.text();
}

std::string help_page(const Initializer& initializer) {
  Code page;
  page.paragraph("", name_of(initializer) + ": " + initializer.summary)
      .line("")
      .paragraph("", initializer.rule);
  add_section(page, "Options", initializer.options);
  return page.line("\nC++:\n  initialize(init::${}, shape)", initializer.type).text();
}

}  // namespace

std::string describe(const DTypes& dtypes) {
  if (dtypes == any_dtype) return "any dtype";
  std::vector<std::string> names;
  for (const DType dtype : dtypes) names.emplace_back(raglan::name_of(dtype));
  return one_of(names);
}

std::string describe(const Condition& condition) {
  return condition.attr + " is " + one_of(condition.values);
}

std::string describe(const Input& input) {
  if (input.kind == Kind::rank_table) return "rank table";
  std::string text = input.kind == Kind::tensor_list ? "list of tensors, " : "";
  text += input.same_dtype_as.empty() ? describe(input.dtypes) : "the dtype of " + input.same_dtype_as;
  if (input.any_dtype_when) text += " (any dtype when " + describe(*input.any_dtype_when) + ")";
  text += ", rank " + std::to_string(input.ranks.min);
  if (input.ranks.max != input.ranks.min) text += " to " + std::to_string(input.ranks.max);
  return text + (input.needs_lod ? ", with a LoD" : "") + (input.optional ? ", optional" : "");
}

std::string describe(const Attr& attr) {
  std::string text = type_in_words(attr);
  if (attr.minimum) text += ", at least " + std::to_string(*attr.minimum);
  if (attr.required()) return text;
  return text + (attr.optional ? ", optional" : ", default " + attr.default_value);
}

std::string describe(const Output& output) {
  std::string text = output.kind == Kind::tensor        ? "tensor"
                     : output.kind == Kind::tensor_list ? "list of tensors"
                                                        : "rank table";
  if (!output.in_place_of.empty()) text += ", may be " + one_of(output.in_place_of);
  return output.only_when ? text + ", on request when " + describe(*output.only_when) : text;
}

std::string help_source(const std::vector<Unit>& units) {
  Code code = source_file().line("#include \"runtime/registry/help.h\"\n\nnamespace raglan::registry {\n");
  code.line("std::span<const Help> help_pages() {\n  static constexpr Help pages[] = {");
  for (const Unit& unit : units) {
    for (const Op* op : unit.ops) {
      code.line("      {\"$\", \"$\", $,\n       $},", op->name, unit.family, string_literal(op->summary),
                string_literal(help_page(*op)));
    }
  }
  for (const Initializer& initializer : initializers) {
    code.line("      {\"$\", initializer_family, $,\n       $},", name_of(initializer),
              string_literal(initializer.summary), string_literal(help_page(initializer)));
  }
  return code.line("  };\n  return pages;\n}\n\n}  // namespace raglan::registry").text();
}

}  // namespace raglan::gen
