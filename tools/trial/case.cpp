#include "tools/trial/case.h"

#include <raglan/initializer_spec.h>
#include <raglan/raglan.h>

#include <chrono>

#include "tools/raglan/json_values.h"

namespace raglan::trial {
namespace {

using Integers = std::vector<std::int64_t>;
using tool::Json;

Tensor random_tensor(const Json& json) {
  static std::uint64_t seed = 0;
  const double high = json.at("high");
  const double low = json.at("low");
  const Tensor unit = *initialize(init::Uniform{1}, json.at("shape").get<Integers>(), {.seed = ++seed});
  const Tensor scaled = *scale(unit, {.scale = (high - low) / 2, .bias = (high + low) / 2});
  const Tensor tensor = *cast(scaled, registry::checked_dtype("dtype", json.at("dtype").get<std::string>()));
  return json.contains("lengths") ? *tensor.with_lod(*Lod::from_lengths({json["lengths"].get<Integers>()}))
                                  : tensor;
}

const registry::Operator& operator_of(const Json& json) {
  return **registry::find(json.at("op").get<std::string>());
}

registry::Value value_of(const Json& json, const Context& context);

registry::Call call_of(const Json& json, registry::Form form, const Context& context) {
  const registry::Operator& op = operator_of(json);
  registry::Call call;
  for (const auto& [name, input] : json.at("inputs").items()) {
    call.inputs.emplace(name,
                        value_of(input, registry::is_on_host(op.inputs, name) ? Context::shared() : context));
  }
  for (const auto& [name, attr] : json.at("attrs").items()) {
    call.attrs.emplace(name, tool::read_attribute(op, name, attr));
  }
  registry::invoke(op, call, form, context).throw_if_error();
  return call;
}

registry::Value value_of(const Json& json, const Context& context) {
  if (json.contains("op")) return call_of(json, registry::Form::allocate, context).outputs.at("out");
  if (json.contains("values")) {
    const auto values = json["values"].get<Integers>();
    return *Tensor::from_values(std::span(values), {std::ssize(values)}, context);
  }
  if (!json.is_array()) return *random_tensor(json).to_device(context);
  TensorList list;
  for (const Json& item : json) list.push_back(std::get<Tensor>(value_of(item, context)));
  return list;
}

std::span<std::byte> bytes_of(const Tensor& tensor) {
  return {static_cast<std::byte*>(tensor.mutable_data()),
          static_cast<std::size_t>(tensor.elements() * size_of(tensor.dtype()))};
}

}  // namespace

Case::Case(const Json& json, std::span<decltype(&raglan_prepare_run)> candidates, const Context& context)
    : call_(call_of(json, registry::Form::spec, context)) {
  if (json.value("is_backward", false) && operator_of(json).has_gradient) {
    // Any gradient will do, so each output serves as its own.
    for (const auto& [name, output] : call_of(json, registry::Form::allocate, context).outputs) {
      const auto* tensor = std::get_if<Tensor>(&output);
      if (tensor != nullptr && is_float(tensor->dtype()) && name != "saved") {
        call_.output_grads[name] = *tensor;
      }
    }
    if (!call_.output_grads.empty()) call_.outputs.clear();
  }
  for (auto& [name, output] : call_.outputs) {
    if (const auto* spec = std::get_if<TensorSpec>(&output)) {
      const bool is_on_host = registry::is_on_host(operator_of(json).outputs, name);
      output = outputs_.emplace_back(*Tensor::empty(*spec, is_on_host ? Context::shared() : context));
    } else {
      output = value_of(json, context);  // A list's tensors share a block, as they do in use.
      const auto& list = std::get<TensorList>(output);
      outputs_.insert(outputs_.end(), list.begin(), list.end());
    }
  }
  // An initializer runs the kernels of the library that made it, so each candidate makes its own.
  if (call_.attrs.contains("initializer")) {
    call_.attrs.at("initializer") = *init::to_spec(call_.attr<Initializer>("initializer"));
  }
  for (const auto prepare : candidates) {
    prepare(runs_.emplace_back(), json.at("op"), json.at("is_prepared"), json.at("precision"), call_,
            context);
  }
}

std::size_t Case::first_to_differ(const Context& context) {
  const std::vector<std::byte> expected = answer_of(0, context);
  for (std::size_t candidate = 1; candidate < runs_.size(); ++candidate) {
    if (answer_of(candidate, context) != expected) return candidate;
  }
  return 0;
}

std::vector<std::byte> Case::answer_of(std::size_t candidate, const Context& context) {
  // The outputs are overwritten first, or a candidate that wrote nothing would inherit the right answer.
  for (Tensor& output : outputs_) {
    fill_into(output, output, output.dtype() == DType::boolean ? 1 : 113,
              output.device() == context.device() ? context : Context::shared())
        .throw_if_error();
  }
  runs_[candidate](context);
  TensorList results = outputs_;
  for (const auto& [name, gradient] : call_.input_grads) {
    const auto* list = std::get_if<TensorList>(&gradient);
    for (const Tensor& tensor : list != nullptr ? *list : TensorList{std::get<Tensor>(gradient)}) {
      results.push_back(*tensor.clone(context));  // A gradient may have any strides.
    }
  }
  std::vector<std::byte> answer;
  for (const Tensor& output : results) {
    const Tensor on_host = *output.to_host(context);
    answer.insert(answer.end(), bytes_of(on_host).begin(), bytes_of(on_host).end());
  }
  return answer;
}

double Case::seconds_of(std::size_t candidate, const Context& context) {
  constexpr double turn_seconds = 2e-3;
  constexpr double min_measurable = 30e-6;
  double best = std::numeric_limits<double>::infinity();
  double spent = 0;
  // There are at least two samples, because the first finds the caches as another case left them.
  for (int sample = 0; sample < 2 || spent < turn_seconds; ++sample) {
    const auto start = std::chrono::steady_clock::now();
    for (int call = 0; call < calls_at_once_; ++call) runs_[candidate](context);
    context.synchronize().throw_if_error();
    const double seconds = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
    best = std::min(best, seconds / calls_at_once_);
    spent += seconds;
    if (seconds < min_measurable) calls_at_once_ *= 2;
  }
  return best;
}

}  // namespace raglan::trial
