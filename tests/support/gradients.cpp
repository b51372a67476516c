#include "tests/support/gradients.h"

#include <cmath>

#include "tests/support/random.h"

namespace raglan::test {
namespace {

std::span<Array> arrays_in(Argument& argument) {
  if (auto* array = std::get_if<Array>(&argument)) return {array, 1};
  auto* list = std::get_if<Arrays>(&argument);
  return list != nullptr ? *list : std::span<Array>();
}

Arrays arrays_in(const registry::Value& value) {
  if (const auto* tensor = std::get_if<Tensor>(&value)) return {read(*tensor)};
  Arrays arrays;
  for (const Tensor& tensor : std::get<TensorList>(value)) arrays.push_back(read(tensor));
  return arrays;
}

Arguments own_outputs(const Case& call) {
  registry::Call made = call_of(call);
  registry::invoke(**registry::find(call.op), made, registry::Form::allocate).throw_if_error();
  Arguments outputs;
  for (const auto& [name, value] : made.outputs) outputs[name] = arrays_in(value);
  return outputs;
}

/// The change in the sum of the outputs times their gradients. An output that does not change may be
/// infinite.
Number change_between(Arguments low, Arguments high, const registry::Call& made) {
  Number change = 0;
  for (const auto& [name, value] : made.output_grads) {
    const Arrays gradients = arrays_in(value);
    for (std::size_t k = 0; k < gradients.size(); ++k) {
      const std::vector<Number>& from = arrays_in(low.at(name))[k].values;
      const std::vector<Number>& to = arrays_in(high.at(name))[k].values;
      for (std::size_t i = 0; i < from.size(); ++i) {
        if (from[i] != to[i]) change += gradients[k].values[i] * (to[i] - from[i]);
      }
    }
  }
  return change;
}

}  // namespace

registry::Call call_of(const Case& call) {
  registry::Call made{.attrs = call.attrs};
  for (const auto& [name, input] : call.inputs) {
    if (const auto* array = std::get_if<Array>(&input)) made.inputs[name] = tensor_of(*array);
    if (const auto* arrays = std::get_if<Arrays>(&input)) made.inputs[name] = tensors_of(*arrays);
    if (const auto* table = std::get_if<RankTable>(&input)) made.inputs[name] = *table;
  }
  return made;
}

registry::Call differentiated(const std::string& op, registry::Call call, const Context& context) {
  const registry::Operator& callable = **registry::find(op);
  registry::invoke(callable, call, registry::Form::spec).throw_if_error();
  Random random(1);
  const auto gradient_for = [&](const TensorSpec& spec) {
    const Array whole = random.array(spec.dtype, {spec.shape.begin(), spec.shape.end()}, Values::small);
    return tensor_of(mapped(whole, spec.dtype, [](Number value) { return value / 8; }));
  };
  for (const auto& [name, value] : call.outputs) {
    if (const auto* specs = std::get_if<std::vector<TensorSpec>>(&value)) {
      TensorList all(specs->size());
      std::ranges::transform(*specs, all.begin(), gradient_for);
      call.output_grads[name] = all;
    } else if (is_float(std::get<TensorSpec>(value).dtype)) {
      call.output_grads[name] = gradient_for(std::get<TensorSpec>(value));
    }
  }
  const registry::Call on_host = call;
  registry::invoke_from_host(callable, call, context).throw_if_error();
  call.inputs = on_host.inputs;
  call.output_grads = on_host.output_grads;
  return call;
}

Case with_floats_as(DType dtype, Case call) {
  for (auto& [name, input] : call.inputs) {
    for (Array& array : arrays_in(input)) {
      if (is_float(array.dtype)) array = mapped(array, dtype, std::identity());
    }
  }
  return call;
}

void expect_true_gradients(const Case& call, double relative, const Reference& reference) {
  constexpr Number step = 0x1p-22;
  const registry::Call made = differentiated(call.op, call_of(call));
  const Case wide = with_floats_as(DType::float64, call);
  Random random(2);
  int compared = 0;
  for (const auto& [name, value] : made.input_grads) {
    for (std::size_t k = 0; const Array& gradient : arrays_in(value)) {
      SCOPED_TRACE(name + " " + std::to_string(k));
      for (int turn = 0; turn < 2; ++turn) {
        const Array direction = random.array(DType::float32, gradient.shape);
        const auto moved_by = [&, &input = name](Number distance) {
          Case moved = wide;
          std::vector<Number>& values = arrays_in(moved.inputs.at(input))[k].values;
          for (std::size_t i = 0; i < values.size(); ++i) {
            values[i] = stored_as(DType::float64, values[i] + distance * direction.values[i]);
          }
          return reference ? reference(moved) : own_outputs(moved);
        };
        const Number expected = change_between(moved_by(-step), moved_by(step), made) / (2 * step);
        if (!std::isfinite(expected)) continue;
        Number actual = 0;
        Number magnitude = 1;
        for (std::size_t i = 0; i < gradient.values.size(); ++i) {
          actual += gradient.values[i] * direction.values[i];
          magnitude += std::abs(gradient.values[i] * direction.values[i]);
        }
        EXPECT_NEAR(actual, expected, relative * magnitude);
        ++compared;
      }
      ++k;
    }
  }
  EXPECT_GT(compared, 0);
}

}  // namespace raglan::test
