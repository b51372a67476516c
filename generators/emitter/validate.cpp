#include <algorithm>
#include <stdexcept>

#include "generators/emitter/code.h"
#include "generators/emitter/emit.h"

namespace raglan::gen {
namespace {

using namespace decl;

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

  require(!op.outputs.empty() && !op.outputs[0].only_when, "needs a main output");
  require(op.form == Form::computed || op.outputs.size() == 1, "is not computed, so has one output");
  for (const Input& input : op.inputs) {
    require(input.same_dtype_as.empty() || is_input(input.same_dtype_as), input.name + " follows no input");
    require(!input.optional || input.kind == Kind::tensor, input.name + " is optional, so must be a tensor");
    require(input.place == Place::device || input.layout == Layout::strided,
            input.name + " is not on the device, so must be strided");
    check_condition(input.any_dtype_when);
  }
  for (const Attr& attr : op.attrs) {
    require(attr.type <= AttrType::initializer && attr.range == Range::any,
            attr.name + " suits only an initializer");
    require((attr.type == AttrType::choice) == (attr.choices != nullptr), attr.name + ": type and choices");
    require(
        attr.type != AttrType::element || is_input(attr.dtype_of) || is_attr(attr.dtype_of, AttrType::dtype),
        attr.name + " takes its dtype from nothing");
  }
  for (const Output& output : op.outputs) {
    require(output.dtype || is_input(output.dtype_of) || is_attr(output.dtype_of, AttrType::dtype),
            output.name + " takes its dtype from nothing");
    require(output.shape_of.empty() || is_input(output.shape_of) ||
                is_attr(output.shape_of, AttrType::integer_list),
            output.name + " takes its shape from nothing");
    require(output.rank_of.empty() || is_input(output.rank_of), output.name + " takes its rank from nothing");
    require(output.lod.rule == LodRule::none || std::ranges::all_of(output.lod.of, is_input),
            output.name + " takes its LoD from nothing");
    require(std::ranges::all_of(output.in_place_of, is_input), output.name + " replaces no input");
    check_condition(output.only_when);
  }
}

}  // namespace

void validate(const Unit& unit) {
  for (const Op* op : unit.ops) {
    validate(*op);
    if (host_header({unit.family, unit.name, {op, op}}) !=
        host_header({unit.family, unit.name, {unit.ops[0], op}})) {
      throw std::invalid_argument(op->name + ": its arguments differ from those of " + unit.ops[0]->name);
    }
  }
}

}  // namespace raglan::gen
