// The values in `raglan.init` are plain Python objects, read into the library's at each call.
#include <raglan/initializer_spec.h>

#include "bindings/python/call.h"
#include "bindings/python/module.h"
#include "runtime/init/kind.h"

namespace raglan::python {
namespace {

template <class T>
void read(const Given& given, T& value) {
  value = from_python<T>(given);
}

template <class Choice>
  requires std::is_enum_v<Choice>
void read(const Given& given, Choice& value) {
  const std::string word = from_python<std::string>(given);
  const auto names = init::names_of(value);
  const auto found = std::ranges::find(names, word);
  if (found == names.end()) {
    refuse(StatusCode::invalid_argument, "{} is {}, expected one of {}", given.name, in_quotes(word),
           listed({names.begin(), names.end()}));
  }
  value = static_cast<Choice>(found - names.begin());
}

template <class T>
void read(const Given& given, std::optional<T>& value) {
  if (!given.object.is_none()) value = from_python<T>(given);
}

template <class T>
void read(const Given& given, std::vector<T>& values) {
  values = list_of<T>(given, "a list");
}

/// Python's numbers stay exact until the dtype is known.
void read(const Given& given, init::ConstantValue& value) {
  if (given.object.is_none()) return;
  const nb::object numbers = helper("raglan._arrays", "as_numbers")(to_python(given.name), given.object);
  if (numbers.is_none()) {
    value = from_python<Tensor>(given);
    return;
  }
  init::Numbers flat{list_of<std::int64_t>({given.name, nb::object(numbers[0])}, ""),
                     list_of<Scalar>({given.name, nb::object(numbers[1])}, "")};
  value = flat.shape.empty() ? init::ConstantValue(flat.values[0]) : std::move(flat);
}

init::Custom custom(nb::handle function) {
  return {[held = hold(function)](const Tensor& tensor, const init::FillOptions& options,
                                  const Context& /*context*/) {
    const WithGil lock;
    try {
      helper("raglan.init", "_fill_by")(nb::handle(held.get()), to_python(tensor), options.seed,
                                        options.name ? to_python(*options.name) : nb::none());
      return Status();
    } catch (nb::python_error& error) {
      keep_callback_error(std::move(error));
      return Status(StatusCode::invalid_argument, "its function raised an exception");
    }
  }};
}

/// A list can be made to hold the initializer that holds it.
class RecursionGuard {
 public:
  RecursionGuard() {
    if (Py_EnterRecursiveCall(" in an initializer") != 0) throw nb::python_error();
  }
  ~RecursionGuard() { Py_LeaveRecursiveCall(); }
};

}  // namespace

template <>
Initializer from_python(const Given& given) {
  if (nb::isinstance<nb::str>(given.object)) return init::from_spec(from_python<std::string>(given)).value();
  const RecursionGuard guard;
  const std::string kind = nb::str(nb::getattr(given.object, "_kind", nb::none())).c_str();
  if (kind == "custom") return custom(given.object.attr("fill"));
  std::optional<Initializer> found;
  init::AllDeclared::any([&]<class T> {
    if (kind != init::Declared<T>::names[0] || given.object.is_type()) return false;
    T value = init::blank<T>();
    init::Declared<T>::for_each_option(value, [&](const init::Option& option, auto& member) {
      read({option.name, nb::getattr(given.object, to_python(option.name))}, member);
    });
    found = std::move(value);
    return true;
  });
  if (!found) refuse_type(given, "an initializer such as raglan.init.Xavier(), or its spec");
  return *found;
}

void add_initializers(nb::module_& module) {
  module.def("to_spec", [](nb::handle given) {
    return to_python(*init::to_spec(from_python<Initializer>({"initializer", given})));
  });
}

}  // namespace raglan::python
