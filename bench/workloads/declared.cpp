// Turns the workloads in the operators' declarations into comparisons.
#include <algorithm>
#include <array>
#include <numeric>
#include <utility>

#include "bench/baselines/baselines.h"
#include "bench/workloads/workloads.h"

namespace raglan::bench {
namespace {

using registry::Call;
using registry::Form;

Batch batch_of(const decl::Batch& declared) {
  Batch batch;
  if (declared.file.empty()) {
    const std::string count = declared.count > 1 ? std::to_string(declared.count) + " of " : "";
    batch = {count + std::to_string(declared.length) + " rows", Lengths(declared.count, declared.length)};
  } else {
    batch = Batch::from_file(declared.file);
    if (declared.count > 0) batch = batch.first(declared.count);
  }
  return declared.copies > 1 ? batch.repeated(declared.copies) : batch;
}

std::string describe_attrs(const decl::AttrValues& attrs) {
  std::string text;
  for (const auto& [name, value] : attrs) {
    if (const auto* word = std::get_if<std::string>(&value)) text += " " + *word;
    if (const auto* number = std::get_if<std::int64_t>(&value)) {
      text += " " + name + "=" + std::to_string(*number);
    }
    if (const auto* list = std::get_if<decl::Integers>(&value)) {
      text += " " + std::to_string(list->size()) + " " + name;
    }
  }
  return text;
}

std::string describe_sizes(const decl::Op& op, const decl::Workload& workload) {
  std::string text;
  for (const decl::Input& input : op.inputs) {
    if (!workload.shapes.contains(input.name)) continue;
    const decl::Integers& shape = workload.shapes.at(input.name);
    if (!shape.empty() && shape[0] == decl::batch_rows) {
      text += " " + batch_of(workload.batch).name;
      for (const std::int64_t size : std::span(shape).subspan(1)) text += " x " + std::to_string(size);
      return text;
    }
    text += " " + to_string(Shape(shape));
  }
  if (!text.empty()) return text;
  text = " " + batch_of(workload.batch).label(workload.width);
  if (workload.height > 0) text += " x " + std::to_string(workload.height);
  return workload.vocabulary > 0 ? text + " ids<" + std::to_string(workload.vocabulary) : text;
}

/// These operators read few of their input's elements or none, so a copy of the input is not their limit.
bool skips_elements(const decl::Op& op) {
  constexpr std::array names{"fill_constant_batch_size_like", "max_sequence_len", "sequence_first_step",
                             "sequence_last_step", "sequence_lengths"};
  // The lookup throws if an operator has been renamed.
  return op.form == decl::Form::derived ||
         std::ranges::any_of(names, [&](const char* name) { return gen::op_named(name).name == op.name; });
}

Baseline baseline_for(const decl::Op& op, Call& call) {
  static const plain::Baselines all = [] {
    plain::Baselines merged;
    for (const auto group :
         {plain::axis_baselines, plain::elementwise_baselines, plain::id_baselines, plain::layer_baselines,
          plain::pooling_baselines, plain::ragged_data_baselines, plain::loss_baselines,
          plain::row_move_baselines, plain::transformer_baselines}) {
      merged.merge(group());
    }
    // This throws if an operator has been renamed, whose loop would otherwise be dropped unnoticed.
    for (const auto& [name, make] : merged) gen::op_named(name);
    return merged;
  }();
  if (all.contains(op.name)) return all.at(op.name)(call);
  return {.limit = skips_elements(op) ? Limit::none : Limit::copy};
}

/// Replaces the first `count` outputs with views of one block, end to end, and returns the block.
Tensor move_outputs_to_one_block(const decl::Op& op, int count, Call& call) {
  std::vector<Tensor*> tensors;
  for (const decl::Output& output : std::span(op.outputs).first(count)) {
    registry::Value& value = call.outputs.at(output.name);
    if (auto* list = std::get_if<TensorList>(&value)) {
      for (Tensor& tensor : *list) tensors.push_back(&tensor);
    } else {
      tensors.push_back(&std::get<Tensor>(value));
    }
  }
  std::int64_t end = 0;
  for (const Tensor* tensor : tensors) end += tensor->elements();
  const Tensor block = *fill_constant({end}, tensors.at(0)->dtype(), 0);
  end = 0;
  for (Tensor* tensor : tensors) {
    const std::int64_t start = std::exchange(end, end + tensor->elements());
    *tensor = *reshape(*slice(block, 0, {.start = start, .end = end}), tensor->shape());
  }
  return block;
}

/// Copying this tensor reads and writes as many bytes as the call's inputs and outputs hold.
Tensor tensor_with_same_traffic(const Call& call) {
  std::int64_t bytes = 0;
  const auto count = [&](const auto& values) {
    for (const auto& [name, value] : values) {
      for (const Tensor& tensor : test::tensors_in(value)) bytes += bytes_in(tensor);
    }
  };
  count(call.inputs);
  count(call.outputs);
  return *full({bytes / 2 / size_of(DType::float32)}, 0);
}

Comparison comparison_for(const decl::Op& op, const decl::Workload& workload, const TypedCall& typed) {
  test::Variant variant = *std::ranges::find(test::all_operators(), &op, &test::Variant::op);
  variant.attrs = workload.attrs;
  variant.with_optional_inputs = false;
  const Batch batch = batch_of(workload.batch);
  const auto call = std::make_shared<Call>(
      test::sample_of(variant, {.lengths = batch.lengths,
                                .width = workload.width,
                                .height = workload.height > 0 ? workload.height : workload.width,
                                .vocabulary = workload.vocabulary,
                                .shapes = workload.shapes,
                                .elements = test::Elements::realistic}));
  const std::int64_t rows = workload.shapes.empty()
                                ? std::reduce(batch.lengths.begin(), batch.lengths.end())
                                : test::tensors_in(call->inputs.at(op.inputs[0].name))[0].shape()[0];

  const Baseline baseline = baseline_for(op, *call);
  const registry::Operator* callable = &variant.callable();
  registry::invoke(*callable, *call, Form::allocate).throw_if_error();
  for (const decl::Output& output : op.outputs) {
    if (output.optional) call->outputs.erase(output.name);
  }
  const Tensor result = baseline.has_loop() ? move_outputs_to_one_block(op, baseline.outputs, *call)
                                            : tensor_with_same_traffic(*call);
  if (typed) return {typed(*call), baseline, result, rows};
  // Given an output, an operator that makes a view would copy into it.
  const Form form = op.form == decl::Form::derived ? Form::allocate : Form::into;
  return {[=](const Context& context) { return registry::invoke(*callable, *call, form, context); }, baseline,
          result, rows};
}

}  // namespace

void add_workload(const std::string& title, const decl::Op& op, const decl::Workload& workload,
                  const TypedCall& typed) {
  add_comparison(title + describe_attrs(workload.attrs) + describe_sizes(op, workload),
                 [=, &op] { return comparison_for(op, workload, typed); });
}

void add_declared_workloads() {
  for (const test::Variant& variant : test::all_operators()) {
    for (const decl::Workload& workload : gen::workloads_of(*variant.op)) {
      add_workload(variant.name(), *variant.op, workload);
    }
  }
}

}  // namespace raglan::bench
