#include <algorithm>
#include <stdexcept>

#include "generators/interface/emit/code.h"
#include "generators/interface/emit/emit.h"
#include "generators/interface/emit/gradient.h"
#include "generators/interface/emit/signatures.h"

namespace raglan::gen {
namespace {

using namespace decl;

bool suits_only_initializers(const Attr& attr) {
  constexpr std::array types{AttrType::text_list, AttrType::initializer_list, AttrType::constant_value,
                             AttrType::named_tensors};
  return std::ranges::count(types, attr.type) != 0 || attr.range != Range::any;
}

bool suits_elementwise_form(const Op& op) {
  return op.inputs.size() == 1 && optional_outputs(op).empty() && op.attrs.size() <= 3 &&
         std::ranges::count(op.attrs, AttrType::element, &Attr::type) == std::ssize(op.attrs) &&
         (op.outputs.size() == 1 ||
          std::ranges::all_of(op.outputs, [](const Output& output) { return output.in_place_of.empty(); }));
}

void validate(const Op& op) {
  const auto require = [&](bool holds, const std::string& problem) {
    if (!holds) throw std::invalid_argument(op.name + ": " + problem);
  };
  const auto is_input = [&](const std::string& name) {
    return std::ranges::count(op.inputs, name, &Input::name) == 1;
  };
  const auto is_attr = [&](const std::string& name, AttrType type) {
    return std::ranges::any_of(op.attrs, [&](const Attr& a) { return a.name == name && a.type == type; });
  };
  const auto check_condition = [&](const std::optional<Condition>& condition) {
    if (condition) require(is_attr(condition->attr, AttrType::choice), condition->attr + " is not a choice");
  };

  require(!op.outputs.empty() && !op.outputs[0].optional, "needs a main output");
  require(std::ranges::is_sorted(op.outputs, {}, &Output::optional),
          "has a required output after an optional one");
  require(op.form != Form::derived || Signatures(op).outputs.size() == 1,
          "is derived, so has one required output");
  require(op.form != Form::elementwise || suits_elementwise_form(op),
          "needs host code, unless it has one input, required outputs and up to three `element` attributes");
  require(op.traits.reduces || op.formula.find("\\sum") == std::string::npos,
          "has a sum in its formula, so needs the trait `reduces`");
  for (const Input& input : op.inputs) {
    require(input.same_dtype_as.empty() || is_input(input.same_dtype_as),
            input.name + ": `same_dtype_as` names no input");
    require(input.since == 0 || input.optional, input.name + " came after the release, so must be optional");
    require(!input.optional || input.kind == Kind::tensor, input.name + " is optional, so must be a tensor");
    require(input.place == Place::device || input.layout == Layout::strided,
            input.name + " is not on the device, so must be strided");
    std::ranges::for_each(input.dtypes_when, check_condition, &ConditionalDTypes::condition);
  }
  for (const Attr& attr : op.attrs) {
    require(attr.since == 0 || !attr.required(), attr.name + " came after the release, so needs a default");
    require(!suits_only_initializers(attr), attr.name + " suits only an initializer");
    require((attr.type == AttrType::choice) == (attr.choices != nullptr),
            attr.name + " must have `choices` if and only if its type is `choice`");
    require(
        attr.type != AttrType::element || is_input(attr.dtype_of) || is_attr(attr.dtype_of, AttrType::dtype),
        attr.name + ": `dtype_of` names no input or dtype attribute");
  }
  for (const Output& output : op.outputs) {
    require(output.dtype || is_input(output.dtype_of) || is_attr(output.dtype_of, AttrType::dtype),
            output.name + ": `dtype_of` names no input or dtype attribute");
    require(output.shape_of.empty() || is_input(output.shape_of) ||
                is_attr(output.shape_of, AttrType::integer_list),
            output.name + ": `shape_of` names no input or integer list attribute");
    require(output.rank_of.empty() || is_input(output.rank_of), output.name + ": `rank_of` names no input");
    require(output.lod.rule == LodRule::none || std::ranges::all_of(output.lod.of, is_input),
            output.name + ": each name in `lod.of` must be an input");
    require(std::ranges::all_of(output.in_place_of, is_input),
            output.name + ": each name in `in_place_of` must be an input");
    require(output.optional || (output.since == 0 && !output.only_when), output.name + " must be optional");
    require(!output.optional || output.kind == Kind::tensor,
            output.name + " is optional, so must be a tensor");
    check_condition(output.only_when);
  }
}

}  // namespace

void validate_gradient(const Op& op) {
  const auto require = [&](bool holds, const std::string& problem) {
    if (!holds) throw std::invalid_argument(op.name + ": " + problem);
  };
  const auto is_float_one = [&](const auto& argument) { return may_be_float(op, argument); };
  const auto has = [&](const auto& arguments, const std::string& name) {
    return std::ranges::any_of(arguments, [&](const auto& argument) { return argument.name == name; });
  };
  const Gradient& gradient = op.gradient;
  const bool could_have_one =
      std::ranges::any_of(op.inputs, is_float_one) && std::ranges::any_of(op.outputs, is_float_one);
  require(could_have_one == (gradient.exists() != !gradient.none.empty()),
          "needs either a gradient or a reason for having none, if and only if it maps floats to floats");
  for (const Need& need : gradient.needs) {
    require(has(op.inputs, need.name) || has(Signatures(op).outputs, need.name),
            "its gradient needs " + need.name + ", which is no input or required output");
    require(!need.only_when || has(op.attrs, need.only_when->attr), need.name + " depends on no attribute");
  }
  require(gradient.sparse.empty() || has(op.inputs, gradient.sparse), "`sparse` names no input");
  require(op.form != Form::elementwise || !gradient.exists() || gradient.needs.size() == 1,
          "has no host code, so its gradient needs exactly one tensor");
}

void validate(const OpFile& file) {
  for (const Op* op : file.ops) {
    validate(*op);
    if (host_header({file.group, file.name, {op, op}}) !=
        host_header({file.group, file.name, {file.ops[0], op}})) {
      throw std::invalid_argument(op->name + ": its arguments differ from those of " + file.ops[0]->name);
    }
  }
}

}  // namespace raglan::gen
