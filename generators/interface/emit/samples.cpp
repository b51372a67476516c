#include "generators/interface/emit/samples.h"

#include <algorithm>

namespace raglan::gen {
namespace {

bool holds_ids(const decl::Input& input) {
  return input.dtypes == decl::id_types || input.dtypes == decl::key_types;
}

using namespace decl;

constexpr std::int64_t default_table_rows = 11;

void add_other_values(std::vector<CallVariant>& variants, const Op& op, const Attr& attr) {
  const auto add = [&](const std::string& text, const AttrValue& value) {
    variants.push_back({op.name + " " + attr.name + "=" + text, {{attr.name, value}}});
  };
  const auto add_number = [&](std::int64_t number) { add(std::to_string(number), number); };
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

const Input& input_named(const Op& op, const std::string& name) {
  const auto found = std::ranges::find(op.inputs, name, &Input::name);
  if (found == op.inputs.end()) throw std::invalid_argument(op.name + ": there is no input " + name);
  return *found;
}

DType nearest_dtype(const Op& op, const Input& input, const SampleRequest& request) {
  if (!input.same_dtype_as.empty()) return nearest_dtype(op, input_named(op, input.same_dtype_as), request);
  for (const DType dtype : {request.dtype, DType::float32, request.id_dtype}) {
    if (std::ranges::count(dtypes_of(op, input, request.attrs), dtype) != 0) return dtype;
  }
  return input.dtypes[0];
}

void add_default_input(Sample& sample, const Input& input) {
  if (input.kind == Kind::rank_table) {
    sample.inputs.push_back({input.name, SampleInput::Kind::rank_table});
    return;
  }
  const int rank = std::clamp(sample.rank, input.ranks.min, input.ranks.max);
  Integers row_shape(std::max(rank - 1, 0), 1);
  if (rank > 1 && !holds_ids(input)) row_shape.back() = sample.width;
  for (int count = input.kind == Kind::tensor_list ? 2 : 1; count > 0; --count) {
    rank == 0 ? sample.fixed(input.name, {}) : sample.ragged(input.name, row_shape);
  }
}

void add_default_attr(Sample& sample, const Attr& attr) {
  if (attr.type == AttrType::dtype) sample.set(attr.name, std::string(raglan::name_of(sample.dtype)));
  if (!attr.required()) return;
  switch (attr.type) {
    case AttrType::choice: sample.set(attr.name, attr.choices->values[0]); break;
    case AttrType::integer_list: sample.set(attr.name, Integers{sample.rows, sample.width}); break;
    case AttrType::initializer: sample.set(attr.name, "normal"); break;
    default: sample.set(attr.name, attr.name == "axis" ? -1 : 1);
  }
}

void replace_shape(SampleInput& input, const Integers& shape) {
  const bool is_ragged = !shape.empty() && shape[0] == batch_rows;
  input.kind = is_ragged ? SampleInput::Kind::ragged : SampleInput::Kind::fixed;
  input.shape.assign(shape.begin() + (is_ragged ? 1 : 0), shape.end());
}

}  // namespace

const DTypes& dtypes_of(const Op& op, const Input& input, const AttrValues& attrs) {
  for (const auto& [condition, dtypes] : input.dtypes_when) {
    const Attr& attr = *std::ranges::find(op.attrs, condition.attr, &Attr::name);
    const std::string& unless_given = attr.required() ? attr.choices->values[0] : attr.default_value;
    const std::string& value =
        attrs.contains(attr.name) ? std::get<std::string>(attrs.at(attr.name)) : unless_given;
    if (std::ranges::count(condition.values, value) != 0) return dtypes;
  }
  return input.dtypes;
}

std::vector<CallVariant> variants_of(const Op& op) {
  std::vector<CallVariant> variants{{op.name}};
  for (const Attr& attr : op.attrs) add_other_values(variants, op, attr);
  if (std::ranges::any_of(op.inputs, &Input::optional)) {
    variants.push_back({.title = op.name + " without optional inputs", .with_optional_inputs = false});
  }
  return variants;
}

Sample complete_sample(const Op& op, const SampleRequest& request) {
  Sample sample{request};
  for (const std::int64_t length : request.lengths) {
    sample.rows += length;
    sample.longest = std::max(sample.longest, length);
  }
  sample.table_rows = request.vocabulary > 0 ? request.vocabulary : default_table_rows;
  for (const Attr& attr : op.attrs) sample.default_attrs[attr.name] = attr.default_value;
  if (op.sample != nullptr) op.sample(sample);

  for (const Input& input : op.inputs) {
    if (!input.optional && std::ranges::count(sample.inputs, input.name, &SampleInput::name) == 0) {
      add_default_input(sample, input);
    }
  }
  for (const Attr& attr : op.attrs) add_default_attr(sample, attr);
  std::erase_if(sample.inputs, [&](const SampleInput& input) {
    return !request.with_optional_inputs && input_named(op, input.name).optional;
  });
  for (SampleInput& input : sample.inputs) {
    const Input& declared = input_named(op, input.name);
    input.dtype = nearest_dtype(op, declared, sample);
    if (input.limit == 0 && holds_ids(declared)) input.limit = request.vocabulary;
    if (request.shapes.contains(input.name)) replace_shape(input, request.shapes.at(input.name));
  }
  return sample;
}

Workloads workloads_of(const Op& op) {
  const auto is_ragged = [](const Input& input) { return input.needs_lod || input.kind == Kind::rank_table; };
  if (!op.workloads.empty()) return op.workloads;
  return {std::ranges::any_of(op.inputs, is_ragged) ? Workload{sentences(256), 64} : Workload{}};
}

const Op& op_named(const std::string& name) {
  for (const OpFile& file : catalog()) {
    const auto found = std::ranges::find(file.ops, name, &Op::name);
    if (found != file.ops.end()) return **found;
  }
  throw std::invalid_argument("there is no operator " + name);
}

}  // namespace raglan::gen
