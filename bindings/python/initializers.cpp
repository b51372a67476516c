// The initializers in `raglan.init` are plain Python objects. Each call converts them to C++ initializers.
#include <raglan/initializer_spec.h>

#include "bindings/python/call.h"
#include "bindings/python/module.h"
#include "runtime/init/kind.h"

namespace raglan::python {
namespace {

template <class T>
void read(const Argument& argument, T& value) {
  value = from_python<T>(argument);
}

template <class Choice>
  requires std::is_enum_v<Choice>
void read(const Argument& argument, Choice& value) {
  const std::string word = from_python<std::string>(argument);
  const auto names = init::names_of(value);
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) {
    refuse(StatusCode::invalid_argument, "{} is {}, expected one of {}", argument.name, in_quotes(word),
           listed({names.begin(), names.end()}));
  }
  value = static_cast<Choice>(found - names.begin());
}

template <class T>
void read(const Argument& argument, std::optional<T>& value) {
  if (!argument.object.is_none()) value = from_python<T>(argument);
}

template <class T>
void read(const Argument& argument, std::vector<T>& values) {
  values = list_of<T>(argument, "a list");
}

/// Python numbers are stored as scalars, not as a tensor, so that they stay exact until the dtype is known.
void read(const Argument& argument, init::ConstantValue& value) {
  if (argument.object.is_none()) return;
  const nb::object numbers = callbacks().flatten_numbers(argument.name, argument.object);
  if (numbers.is_none()) {
    value = from_python<Tensor>(argument);
    return;
  }
  init::Numbers flat{list_of<std::int64_t>({argument.name, nb::object(numbers[0])}, ""),
                     list_of<Scalar>({argument.name, nb::object(numbers[1])}, "")};
  value = flat.shape.empty() ? init::ConstantValue(flat.values[0]) : std::move(flat);
}

init::Custom custom(nb::handle function) {
  return {[retained = retain(function)](const Tensor& tensor, const init::FillOptions& options,
                                        const Context& /*context*/) {
    const WithGil lock;
    try {
      callbacks().run_custom_fill(retained.get(), to_python(tensor), options.seed,
                                  options.name ? to_python(*options.name) : nb::none());
      return Status();
    } catch (nb::python_error& error) {
      store_callback_error(std::move(error));
      return Status(StatusCode::invalid_argument, "its function raised an exception");
    }
  }};
}

/// Raises `RecursionError` on a cycle, which arises if an initializer is added to one of its own lists.
class RecursionGuard {
 public:
  RecursionGuard() {
    if (Py_EnterRecursiveCall(" in an initializer") != 0) throw nb::python_error();
  }
  ~RecursionGuard() { Py_LeaveRecursiveCall(); }
};

}  // namespace

template <>
Initializer from_python(const Argument& argument) {
  if (nb::isinstance<nb::str>(argument.object)) {
    return init::from_spec(from_python<std::string>(argument)).value();
  }
  const RecursionGuard guard;
  const std::string kind = nb::str(nb::getattr(argument.object, "_kind", nb::none())).c_str();
  if (kind == "custom") return custom(argument.object.attr("fill"));
  std::optional<Initializer> found;
  init::AllDeclared::any([&]<class T> {
    if (kind != init::Declared<T>::names[0] || argument.object.is_type()) return false;
    T value = init::blank<T>();
    init::Declared<T>::for_each_option(value, [&](const init::Option& option, auto& member) {
      read({option.name, nb::getattr(argument.object, to_python(option.name))}, member);
    });
    found = std::move(value);
    return true;
  });
  if (!found) refuse_type(argument, "an initializer such as raglan.init.Xavier(), or its spec");
  return *found;
}

void add_initializers(nb::module_& module) {
  module.def("to_spec", [](nb::handle initializer) {
    return to_python(*init::to_spec(from_python<Initializer>({"initializer", initializer})));
  });
}

}  // namespace raglan::python
