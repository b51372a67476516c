// Gives raglan-tune the operators' declared samples and workloads, as JSON.
//
//   describe_workloads           prints each operator's kernels and workloads
//   describe_workloads --calls   reads a list of requests, and prints a call for each, in the form that
//                                tools/raglan_tune/calls.py describes
#include <nlohmann/json.hpp>

#include <cmath>
#include <iostream>

#include "generators/interface/emit/samples.h"

namespace raglan::gen {
namespace {

using decl::SampleInput;
using Json = nlohmann::json;

Json json_of(const decl::AttrValues& attrs) {
  Json json = Json::object();
  for (const auto& [name, value] : attrs) {
    json[name] = std::visit([](const auto& held) { return Json(held); }, value);
  }
  return json;
}

decl::AttrValues attrs_in(const Json& json) {
  decl::AttrValues attrs;
  for (const auto& [name, value] : json.items()) {
    if (value.is_string()) {
      attrs[name] = value.get<std::string>();
    } else if (value.is_array()) {
      attrs[name] = value.get<decl::Integers>();
    } else {
      attrs[name] = value.get<std::int64_t>();
    }
  }
  return attrs;
}

Json json_of(const decl::Workload& workload) {
  const decl::Batch& batch = workload.batch;
  return {{"file", batch.file},
          {"count", batch.count},
          {"length", batch.length},
          {"copies", batch.copies},
          {"width", workload.width},
          {"height", workload.height},
          {"vocabulary", workload.vocabulary},
          {"attrs", json_of(workload.attrs)}};
}

Json describe_operators() {
  Json operators = Json::array();
  for (const decl::OpFile& file : decl::catalog()) {
    for (const decl::Op* op : file.ops) {
      Json json{{"name", op->name}, {"kernels", file.kernels}};
      // Operators that share a file each have a kernel of their own name.
      if (file.ops.size() > 1 && std::ranges::count(file.kernels, op->name) != 0) {
        json["kernels"] = Json::array({op->name});
      }
      for (const decl::Workload& workload : workloads_of(*op)) json["workloads"].push_back(json_of(workload));
      for (const CallVariant& variant : variants_of(*op)) {
        json["variants"].push_back(
            {{"attrs", json_of(variant.attrs)}, {"with_optional_inputs", variant.with_optional_inputs}});
      }
      operators.push_back(json);
    }
  }
  return operators;
}

/// The range of an input's random elements. The tuner truncates them to make integers.
std::pair<double, double> range_of(const decl::Op& op, const SampleInput& input) {
  if (!is_float(input.dtype)) {
    return input.limit > 0 ? std::pair(0.0, static_cast<double>(input.limit) - 0.5) : std::pair(1.0, 9.5);
  }
  if (input.fan_in > 0) return {-1 / std::sqrt(input.fan_in), 1 / std::sqrt(input.fan_in)};
  return {op.traits.needs_positive_input ? 0.01 : -4, 4};
}

Json describe_call(const decl::Op& op, const decl::SampleRequest& request);

Json describe_input(const decl::Op& op, const decl::SampleRequest& request, const decl::Sample& sample,
                    const SampleInput& input) {
  const auto [low, high] = range_of(op, input);
  Json json{{"dtype", name_of(input.dtype)}, {"low", low}, {"high", high}};
  decl::Integers shape = input.shape;
  switch (input.kind) {
    case SampleInput::Kind::ragged:
      shape.insert(shape.begin(), sample.rows);
      json["lengths"] = sample.lengths;
      break;
    case SampleInput::Kind::per_sequence:
      shape.insert(shape.begin(), std::ssize(sample.lengths));
      std::swap(shape[0], shape[input.sequence_axis]);
      break;
    case SampleInput::Kind::fixed: break;
    case SampleInput::Kind::column: return {{"values", input.values}};
    case SampleInput::Kind::output_of:
      if (input.output != "out") {
        throw std::invalid_argument(op.name + ": the tuner can only pass on an output named out");
      }
      return describe_call(op_named(input.op), request);
    case SampleInput::Kind::rank_table:
      return describe_call(op_named("lod_rank_table"), {.lengths = sample.lengths});
  }
  json["shape"] = shape;
  return json;
}

Json describe_call(const decl::Op& op, const decl::SampleRequest& request) {
  const decl::Sample sample = complete_sample(op, request);
  Json inputs = Json::object();
  for (const SampleInput& input : sample.inputs) {
    const Json json = describe_input(op, request, sample, input);
    const bool is_list =
        std::ranges::find(op.inputs, input.name, &decl::Input::name)->kind == decl::Kind::tensor_list;
    if (is_list && input.kind != SampleInput::Kind::output_of) {
      inputs[input.name].push_back(json);
    } else {
      inputs[input.name] = json;
    }
  }
  return {{"op", op.name}, {"inputs", inputs}, {"attrs", json_of(sample.attrs)}};
}

Json describe_calls(const Json& requests) {
  Json calls = Json::array();
  for (const Json& json : requests) {
    const std::string dtype_name = json.at("dtype");
    const auto* dtype = std::ranges::find(all_dtypes, dtype_name, [](DType each) { return name_of(each); });
    if (dtype == all_dtypes.end()) throw std::invalid_argument("there is no dtype " + dtype_name);
    calls.push_back(
        describe_call(op_named(json.at("op")), {.lengths = json.at("lengths"),
                                                .width = json.at("width"),
                                                .height = json.at("height"),
                                                .vocabulary = json.at("vocabulary"),
                                                .dtype = *dtype,
                                                .attrs = attrs_in(json.at("attrs")),
                                                .with_optional_inputs = json.at("with_optional_inputs")}));
  }
  return calls;
}

}  // namespace
}  // namespace raglan::gen

int main(int argc, char** argv) try {
  using namespace raglan::gen;
  if (argc > 2 || (argc == 2 && std::string_view(argv[1]) != "--calls")) {
    throw std::invalid_argument("usage: describe_workloads [--calls]");
  }
  std::cout << (argc == 2 ? describe_calls(nlohmann::json::parse(std::cin)) : describe_operators()) << '\n';
  return 0;
} catch (const std::exception& error) {
  std::cerr << error.what() << '\n';
  return 1;
}
