#include "runtime/registry/registry.h"

#include <algorithm>
#include <limits>

#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/core/wording.h"
#include "runtime/gradients/common/wanted.h"

namespace raglan::registry {
namespace {

template <class T>
constexpr const char* kind_in_words = std::is_same_v<T, Tensor>        ? "a tensor"
                                      : std::is_same_v<T, TensorList>  ? "a list of tensors"
                                      : std::is_same_v<T, RankTable>   ? "a rank table"
                                      : std::is_same_v<T, Scalar>      ? "a number"
                                      : std::is_same_v<T, std::string> ? "a name"
                                      : std::is_same_v<T, Initializer> ? "an initializer"
                                                                       : "a list of integers";

template <class T>
auto& fetch(auto& arguments, const char* role, const std::string& name) {
  const auto found = arguments.find(name);
  if (found == arguments.end()) refuse(StatusCode::invalid_argument, "the {} {} is missing", role, name);
  auto* value = std::get_if<T>(&found->second);
  if (value == nullptr) {
    refuse(StatusCode::invalid_argument, "the {} {} must be {}", role, name, kind_in_words<T>);
  }
  return *value;
}

std::int64_t whole(const std::string& name, const Scalar& number, DType dtype = DType::int64) {
  return static_cast<std::int64_t>(to_element(name, number, dtype, Overflow::refused).bits);
}

void check_names(const auto& arguments, const char* role, Parameters known) {
  for (const auto& [name, value] : arguments) {
    if (std::ranges::count(known, name, &Parameter::name) == 0) {
      refuse(StatusCode::invalid_argument, "there is no {} {}; it has {}", role, in_quotes(name),
             listed(names_of(known)));
    }
  }
}

void check_has_gradients(const Operator& op, const Call& call) {
  if (!op.has_gradient) {
    refuse(StatusCode::unsupported, "output_grads is given, but the operator has no gradient");
  }
  check_names(call.output_grads, "output", op.outputs);
  for (const auto& [name, value] : call.output_grads) {
    if (const auto* tensor = std::get_if<Tensor>(&value); tensor != nullptr && !is_float(tensor->dtype())) {
      refuse(StatusCode::invalid_dtype, "the gradient of {} has dtype {}, expected a float", name,
             tensor->dtype());
    }
  }
}

}  // namespace

std::vector<std::string_view> names_of(Parameters parameters) {
  std::vector<std::string_view> names(parameters.size());
  std::ranges::transform(parameters, names.begin(), &Parameter::name);
  return names;
}

bool is_on_host(Parameters parameters, std::string_view name) {
  const auto found = std::ranges::find(parameters, name, &Parameter::name);
  return found != parameters.end() && found->on_host;
}

std::optional<double> special_number(std::string_view text) {
  if (text == "nan") return std::numeric_limits<double>::quiet_NaN();
  if (text == "inf") return std::numeric_limits<double>::infinity();
  if (text == "-inf") return -std::numeric_limits<double>::infinity();
  return std::nullopt;
}

DType checked_dtype(std::string_view argument, std::string_view name) {
  if (const auto dtype = dtype_named(name)) return *dtype;
  refuse(StatusCode::invalid_dtype, "{} is {}, expected one of {}", argument, in_quotes(name), dtype_names());
}

template <class T>
const T& Call::input(const std::string& name) const {
  return fetch<T>(inputs, "input", name);
}

template <class T>
T& Call::output(const std::string& name) {
  return fetch<T>(outputs, "output", name);
}

template <class T>
T Call::attr(const std::string& name) const {
  if constexpr (std::is_same_v<T, DType>) {
    return checked_dtype(name, fetch<std::string>(attrs, "attribute", name));
  } else if constexpr (std::is_same_v<T, std::vector<std::int64_t>>) {
    T list;
    for (const Scalar& number : fetch<std::vector<Scalar>>(attrs, "attribute", name)) {
      list.push_back(whole("an entry of " + name, number));
    }
    return list;
  } else if constexpr (std::is_same_v<T, Scalar> || std::is_same_v<T, std::string> ||
                       std::is_same_v<T, Initializer>) {
    return fetch<T>(attrs, "attribute", name);
  } else if constexpr (std::is_same_v<T, std::uint64_t>) {
    // Any 64-bit value is accepted, signed or unsigned.
    const auto number = attr<Scalar>(name);
    return number.integer() != 0 ? number.integer() : whole(name, number);
  } else if constexpr (std::is_same_v<T, double>) {
    return attr<Scalar>(name).real();
  } else {
    return static_cast<T>(whole(name, attr<Scalar>(name), dtype_of<T>));
  }
}

template <class T>
std::optional<T> Call::output_grad(const std::string& name) const {
  if (!output_grads.contains(name)) return std::nullopt;
  return fetch<T>(output_grads, "gradient of", name);
}

template <class T>
std::optional<T> Call::known_output(const std::string& name) const {
  const auto found = outputs.find(name);
  const T* value = found != outputs.end() ? std::get_if<T>(&found->second) : nullptr;
  return value != nullptr ? std::optional(*value) : std::nullopt;
}

template <class T>
T* Call::input_grad(const std::string& name) {
  if (!inputs.contains(name) || !gradients::holds_floats(input<T>(name))) return nullptr;
  return &input_grads[name].emplace<T>();
}

template std::optional<Tensor> Call::output_grad(const std::string&) const;
template std::optional<TensorList> Call::output_grad(const std::string&) const;
template std::optional<Tensor> Call::known_output(const std::string&) const;
template Tensor* Call::input_grad(const std::string&);
template TensorList* Call::input_grad(const std::string&);
template const Tensor& Call::input(const std::string&) const;
template const TensorList& Call::input(const std::string&) const;
template const RankTable& Call::input(const std::string&) const;
template Tensor& Call::output(const std::string&);
template TensorList& Call::output(const std::string&);
template RankTable& Call::output(const std::string&);
template bool Call::attr(const std::string&) const;
template std::int64_t Call::attr(const std::string&) const;
template std::uint64_t Call::attr(const std::string&) const;
template std::string Call::attr(const std::string&) const;
template Initializer Call::attr(const std::string&) const;
template double Call::attr(const std::string&) const;
template Scalar Call::attr(const std::string&) const;
template DType Call::attr(const std::string&) const;
template std::vector<std::int64_t> Call::attr(const std::string&) const;

int Call::choice(const std::string& name,
                 std::initializer_list<std::pair<std::string_view, int>> choices) const {
  const std::string& given = fetch<std::string>(attrs, "attribute", name);
  std::string known;
  for (const auto& [word, value] : choices) {
    if (word == given) return value;
    known += format(known.empty() ? "{}" : ", {}", word);
  }
  refuse(StatusCode::invalid_argument, "{} is {}, expected one of {}", name, in_quotes(given), known);
}

Result<const Operator*> find(std::string_view name) noexcept {
  return guarded(name, [name] {
    const auto found = std::ranges::find(operators(), name, &Operator::name);
    if (found != operators().end()) return &*found;
    std::vector<std::string_view> names(operators().size());
    std::ranges::transform(operators(), names.begin(), &Operator::name);
    refuse(StatusCode::unknown_operator, "unknown operator{}", did_you_mean(name, names));
  });
}

Status invoke(const Operator& op, Call& call, Form form, const Context& context) noexcept {
  Status outcome;
  const Status reading = guarded(op.name, [&] {
    check_names(call.inputs, "input", op.inputs);
    check_names(call.attrs, "attribute", op.attrs);
    if (form == Form::backward) check_has_gradients(op, call);
    outcome = op.invoke(call, form, context);
  });
  return reading.ok() ? outcome : reading;
}

Status invoke_from_host(const Operator& op, Call& call, const Context& context) noexcept {
  const auto move_all = [&](std::map<std::string, Value>& values, decltype(&Tensor::to_host) move) {
    return guarded(op.name, [&] {
      const auto move_one = [&](Tensor& tensor) { tensor = (tensor.*move)(context).value(); };
      for (auto& [name, value] : values) {
        if (&values == &call.inputs && is_on_host(op.inputs, name)) continue;
        if (auto* tensor = std::get_if<Tensor>(&value)) move_one(*tensor);
        if (auto* list = std::get_if<TensorList>(&value)) std::ranges::for_each(*list, move_one);
      }
    });
  };
  Status status = move_all(call.inputs, &Tensor::to_device);
  if (status) status = invoke(op, call, Form::allocate, context);
  if (status) status = move_all(call.output_grads, &Tensor::to_device);
  if (status && !call.output_grads.empty()) status = invoke(op, call, Form::backward, context);
  if (status) status = context.synchronize();
  if (status) status = move_all(call.input_grads, &Tensor::to_host);
  return status ? move_all(call.outputs, &Tensor::to_host) : status;
}

}  // namespace raglan::registry
