// The checks of dtypes, ranks and attributes that follow from a declaration.
#include <algorithm>

#include "generators/interface/emit/describe.h"
#include "generators/interface/emit/host.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

using namespace decl;

void add_input_checks(Code& code, const Op& op, const Input& input) {
  if (input.kind == Kind::rank_table) return;
  const bool is_list = input.kind == Kind::tensor_list;
  const std::string tensor = is_list ? "tensor" : input.optional ? "(*" + input.name + ")" : input.name;
  const std::string name = is_list ? "\"a tensor of " + input.name + "\"" : string_literal(input.name);
  if (is_list) code.line("  for (const Tensor& tensor : $) {", input.name);
  if (input.optional) {
    code.line("  const auto& $ = options.$;\n  if ($) {", input.name, input.name, input.name);
  }
  if (!input.same_dtype_as.empty()) {
    code.line("  check_same_dtype($, $, \"$\", $);", name, tensor, input.same_dtype_as, input.same_dtype_as);
  } else if (input.dtypes != any_dtype) {
    const auto check = [&](const DTypes& dtypes) {
      unsigned mask = 0;
      for (const DType dtype : dtypes) mask |= 1U << static_cast<unsigned>(dtype);
      return format("check_dtype($, $, $, \"$\");", name, tensor, mask, describe(dtypes));
    };
    for (const auto& [condition, dtypes] : input.dtypes_when) {
      code.line("  if ($) $ else", holds(op, condition, ""), check(dtypes));
    }
    code.line("  $", check(input.dtypes));
  }
  if (input.place == Place::host) code.line("  check_on_host($, $);", name, tensor);
  if (input.needs_lod) code.line("  check_has_lod($, $);", name, tensor);
  code.line("  check_rank($, $, $, $);", name, tensor, input.ranks.min, input.ranks.max);
  if (needs_contiguous(input) || input.place == Place::host) {
    code.line("  check_extents($, $.spec());", name, tensor);
  }
  if (is_list || input.optional) code.line("  }");
}

void add_attr_checks(Code& code, const Attr& attr) {
  if (!attr.required()) code.line("  const auto& $ = options.$;", attr.name, attr.name);
  if (attr.minimum) {
    code.line("  check_at_least(\"$\", $, $);", attr.name, attr.name, *attr.minimum);
  }
  if (attr.type == AttrType::dtype) code.line("  check_dtype_exists(\"$\", $);", attr.name, attr.name);
  if (attr.type == AttrType::choice) {
    code.line(R"(  check_choice("$", static_cast<int>($), $, "$");)", attr.name, attr.name,
              attr.choices->values.size(), one_of(attr.choices->values));
  }
}

std::string converted(const Op& op, const Attr& attr) {
  if (attr.type != AttrType::element) return attr.name;
  const bool of_input = std::ranges::count(op.inputs, attr.dtype_of, &Input::name) != 0;
  std::string dtype = of_input ? attr.dtype_of + ".dtype()" : attr.dtype_of;
  if (attr.conversion == Conversion::operand) dtype = "compute_dtype(" + dtype + ")";
  return "to_element(\"" + attr.name + "\", " + attr.name + ", " + dtype +
         (attr.conversion == Conversion::bound ? ", Overflow::infinite)" : ", Overflow::refused)");
}

}  // namespace

void add_checked_args(Code& code, const OpFile& file, const Op& op) {
  code.line("ops::$ checked_args($) {", args_type(file), Signatures(op).parameters(false));
  if (has_options(op)) code.line("  static_cast<void>(options);");  // It may hold only outputs.
  for (const Attr& attr : op.attrs) add_attr_checks(code, attr);
  for (const Input& input : op.inputs) add_input_checks(code, op, input);
  std::vector<std::string> fields;
  fields.reserve(op.inputs.size() + op.attrs.size());
  for (const Input& input : op.inputs) fields.push_back(input.name);
  for (const Attr& attr : op.attrs) fields.push_back(converted(op, attr));
  if (is_given_name(file)) fields.push_back(string_literal(op.name));
  if (is_given_kernel(file)) {
    fields.push_back(format("[](DType dtype) -> ElementwiseKernel { return kernels::$(dtype); }", op.name));
  }
  code.line("  return {$};\n}\n", join(fields));
}

void add_device_checks(Code& code, const Op& op) {
  code.line("  const DeviceCall call(context);");
  for (const Input& input : op.inputs) {
    if (input.kind == Kind::rank_table || input.place != Place::device) continue;
    code.line("  $use_input(\"$\", $args.$, context);",
              input.optional ? format("if (args.$) ", input.name) : "", input.name, input.optional ? "*" : "",
              input.name);
  }
}

}  // namespace raglan::gen
