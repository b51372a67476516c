// The `wanted` argument of a backward function, and the dict that the function returns.
#pragma once

#include <list>
#include <variant>

#include "bindings/python/call.h"
#include "runtime/core/wording.h"
#include "runtime/gradients/common/wanted.h"

namespace raglan::python {

class WantedGradients {
 public:
  /// Argument `index` of the call lists the names of inputs, or is `None` for every float input.
  WantedGradients(const Call& call, int index) {
    if (call.has(index)) {
      names_ = list_of<std::string>(call.argument_at(index), "a list of the names of inputs");
    }
  }

  /// Returns where the gradient of `input` should go, or null if it is not wanted.
  template <class T>
  T* place_for(const char* name, const T& input) {
    return is_wanted(name, gradients::holds_floats(input)) ? add<T>(name) : nullptr;
  }
  Tensor* place_for(const char* name, const std::optional<Tensor>& input) {
    return is_wanted(name, input && gradients::holds_floats(*input)) ? add<Tensor>(name) : nullptr;
  }

  template <class T>
  T* add(const char* name) {
    return &std::get<T>(results_.emplace_back(name, T()).second);
  }

  /// Refuses a wanted name for which `place_for` was not called.
  [[gnu::noinline]] void check_names() const {
    for (const std::string& name : names_.value_or(std::vector<std::string>())) {
      if (std::ranges::count(known_, name) > 0) continue;
      refuse(StatusCode::invalid_argument, "wanted has {}, but only {} can have a gradient", in_quotes(name),
             listed(known_));
    }
  }

  [[gnu::noinline]] nb::object to_dict() && {
    nb::dict all;
    for (auto& [name, result] : results_) {
      all[name] = std::visit([](auto& value) { return to_python(std::move(value)); }, result);
    }
    return all;
  }

 private:
  bool is_wanted(const char* name, bool by_default) {
    known_.emplace_back(name);
    return names_ ? std::ranges::count(*names_, name) > 0 : by_default;
  }

  std::optional<std::vector<std::string>> names_;
  std::vector<std::string_view> known_;
  std::list<std::pair<const char*, std::variant<Tensor, TensorList>>> results_;
};

}  // namespace raglan::python
