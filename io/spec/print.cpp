// Specs are spaced as Python's `json` module spaces them, so that MXNet's own specs round-trip unchanged.
#include <nlohmann/json.hpp>
#include <raglan/initializer_spec.h>

#include <cmath>
#include <numeric>
#include <ranges>

#include "io/support/json_text.h"
#include "runtime/core/element.h"
#include "runtime/init/kind.h"

namespace raglan::init {
namespace {

std::string spec_of(const Initializer& initializer);

std::string json_of(const Scalar& number) {
  if (std::isnan(number.real())) return "NaN";
  if (std::isinf(number.real())) return number.real() > 0 ? "Infinity" : "-Infinity";
  return number.is_integer() ? text_of(number) : nlohmann::json(number.real()).dump();
}

std::string json_of(double number) { return json_of(Scalar(number)); }
std::string json_of(std::int64_t number) { return json_of(Scalar(number)); }
std::string json_of(bool truth) { return truth ? "true" : "false"; }
std::string json_of(const std::string& text) { return io::json_string(text); }

template <class Choice>
  requires std::is_enum_v<Choice>
std::string json_of(Choice choice) {
  return json_of(std::string(names_of(choice).at(static_cast<std::size_t>(choice))));
}

std::string list_of(const auto& items, const auto& text_of_item) {
  return '[' + io::joined(items, ", ", text_of_item) + ']';
}

/// A shape with a zero takes no memory however large its outer sizes are, but each empty list is printed.
void check_empty_lists(IntList shape) {
  constexpr double most = 1 << 20;
  const auto times = [](double count, std::int64_t size) { return count * static_cast<double>(size); };
  const auto zero = std::ranges::find(shape, 0);
  if (zero != shape.end() && std::accumulate(shape.begin(), zero, 1.0, times) > most) {
    refuse(StatusCode::too_large, "value has shape {}, but a spec holds at most {} empty lists", shape, most);
  }
}

/// `number_at` takes a row-major index.
std::string nested(IntList shape, std::int64_t index, const auto& number_at) {
  if (shape.empty()) return json_of(number_at(index));
  return list_of(std::views::iota(std::int64_t{0}, shape[0]), [&](std::int64_t i) -> std::string {
    return nested(shape.subspan(1), index * shape[0] + i, number_at);
  });
}

std::string nested(IntList shape, const auto& number_at) {
  check_empty_lists(shape);
  return nested(shape, 0, number_at);
}

std::string json_of(const ConstantValue& value) {
  if (const auto* number = std::get_if<Scalar>(&value)) return json_of(*number);
  if (const auto* numbers = std::get_if<Numbers>(&value)) {
    return nested(numbers->shape, [&](std::int64_t i) { return numbers->values[i]; });
  }
  if (!std::holds_alternative<Tensor>(value)) return "";
  const Tensor tensor = std::get<Tensor>(value).clone().value();
  return nested(tensor.shape(), [&](std::int64_t i) {
    return read_element(TensorInternals::bytes(tensor) + i * size_of(tensor.dtype()), tensor.dtype());
  });
}

/// MXNet stores a single nested spec as a string.
std::string json_of(const Initializer& inner) { return json_of(spec_of(inner)); }
std::string json_of(const std::optional<double>& number) { return number ? json_of(*number) : ""; }

std::string json_of(const std::vector<std::string>& texts) { return list_of(texts, io::json_string); }

std::string json_of(const std::vector<Initializer>& inner) { return list_of(inner, spec_of); }

std::string spec_of(const Initializer& initializer) {
  std::string options;
  const bool has_spec = AllDeclared::any([&]<class T> {
    if constexpr (!std::is_same_v<T, Load>) {
      if (const T* value = initializer.get_if<T>()) {
        Declared<T>::for_each_option(*value, [&](const Option& option, const auto& member) {
          if (const std::string json = json_of(member); !json.empty()) {
            options += format(R"({}"{}": {})", options.empty() ? "" : ", ", option.name, json);
          }
        });
        return true;
      }
    }
    return false;
  });
  if (!has_spec) refuse(StatusCode::unsupported, "{} has no spec", initializer.name());
  return format(R"(["{}", {})", initializer.name(), "{" + options + "}]");
}

}  // namespace

Result<std::string> to_spec(const Initializer& initializer) noexcept {
  return guarded("to_spec", [&] {
    check_options(initializer);
    return spec_of(initializer);
  });
}

}  // namespace raglan::init
