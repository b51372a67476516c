// An initializer works in two steps, so that any refusal comes before anything is written: `prepare` checks
// the request, and returns the function that fills the tensor.
#pragma once

#include <functional>

#include "host/initializers.h"
#include "runtime/core/internal_api.h"
#include "runtime/core/refuse.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/core/wording.h"

namespace raglan::init {

struct Request {
  DType dtype;
  Shape shape;
  FillOptions options;
};

/// `out` is contiguous and not empty. The function allocates all its scratch memory before it writes to
/// `out`.
using Fill = std::function<void(const Context& context, const Tensor& out)>;

struct Kind {
  std::string_view name;
  int min_rank, max_rank;
  bool floats_only;
  /// Whether the initializer uses the parameter's name itself, which bypasses the suffix rule.
  bool reads_name;
  void (*check)(const void* value);
  Fill (*prepare)(const void* value, const Request& request);

  static const Kind& of(const Initializer& initializer) { return *initializer.kind_; }
  static const void* value_of(const Initializer& initializer) { return initializer.value_.get(); }
};

/// Refuses options that are invalid for every dtype and shape, including the options of nested initializers.
RAGLAN_INTERNAL_API void check_options(const Initializer& initializer);
/// Prepares `initializer`, or a constant fill if the suffix rule in "docs/initializers.md" selects one for
/// the parameter's name. The options must already have been checked.
Fill prepare_by_name(const Initializer& initializer, const Request& request);

Fill fill_with(std::string_view name, const Scalar& value, DType dtype);

void check_option(const Option& option, double value);
void check_option(const Option& option, std::int64_t value);
void check_option(const Option& option, const Initializer& value);

template <class T>
void check_option(const Option& option, const T& value) {
  if constexpr (std::is_enum_v<T>) {
    if (static_cast<std::size_t>(value) >= names_of(value).size()) {
      refuse(StatusCode::invalid_argument, "{} is {}, which is not one of its choices", option.name,
             static_cast<int>(value));
    }
  } else if constexpr (requires { *value; }) {
    if (value) check_option(option, *value);
  } else if constexpr (std::is_same_v<T, std::vector<Initializer>>) {
    for (const Initializer& item : value) check_option(option, item);
  }
}

/// Returns a `T` for a parser to fill in. Required options get placeholder values, because C++ needs them to
/// construct the object.
template <class T>
T blank() {
  if constexpr (std::is_same_v<T, FusedRnn>) {
    return {Zero{}, 0, 0, {}};
  } else {
    return {};
  }
}

template <class T>
void check_nothing(const T& /*value*/) {}

/// `check_more` is for the rules that the declaration cannot state.
template <class T, Fill (*prepare)(const T&, const Request&), void (*check_more)(const T&) = check_nothing<T>>
constexpr Kind kind_of() {
  return {.name = Declared<T>::names[0],
          .min_rank = Declared<T>::min_rank,
          .max_rank = Declared<T>::max_rank,
          .floats_only = Declared<T>::floats_only,
          .reads_name = Declared<T>::reads_name,
          .check =
              [](const void* value) {
                const T& typed = *static_cast<const T*>(value);
                Declared<T>::for_each_option(
                    typed, [](const Option& option, const auto& member) { check_option(option, member); });
                check_more(typed);
              },
          .prepare = [](const void* value,
                        const Request& request) { return prepare(*static_cast<const T*>(value), request); }};
}

}  // namespace raglan::init
