// What the generated operator functions are made of. They take Python's vector calls themselves, because a
// small call has no time for more.
#pragma once

#include <algorithm>
#include <array>

#include "bindings/python/convert.h"

namespace raglan::python {

class Call;

struct Function {
  static constexpr std::size_t most_parameters = 24;

  const char* name;
  std::vector<std::string_view> parameters;
  std::size_t positional;  ///< That many come first, and are required. The rest go by keyword.
  nb::object (*body)(Call& call);
  const char* doc;

  std::vector<PyObject*> keywords{};  ///< The parameters, interned.
  PyMethodDef definition{};
};

/// The context of every call, which `set_num_threads` replaces. Hold the GIL.
Context& current_context();

/// The arguments of one call, by their place in `Function::parameters`.
class Call {
 public:
  Call(const Function& function, PyObject* const* arguments, std::size_t count, PyObject* keywords);

  /// `None` is the same as leaving it out.
  [[nodiscard]] bool has(int index) const { return objects_[index] != nullptr && objects_[index] != Py_None; }
  /// For an extra output: `True`, or where to put it.
  [[nodiscard]] bool asks_for(int index) const { return has(index) && objects_[index] != Py_False; }
  /// Refuses some without the others.
  [[nodiscard]] bool has_destinations(std::initializer_list<int> indices) const;

  template <class T>
  T read(int index) {
    T value = from_python<T>(given(index));
    weigh(value);
    return value;
  }

  /// That of the argument `other`, if it has one and this is plain numbers.
  [[nodiscard]] std::optional<DType> dtype_for_numbers(int index, int other) const;

  /// For a tensor that the result does not view. Plain numbers take `dtype`.
  Tensor borrow(int index, std::optional<DType> dtype = {}) {
    Tensor tensor = borrowed_tensor(given(index), dtype);
    weigh(tensor);
    return tensor;
  }

  template <class T>
  [[nodiscard]] T destination(int index) const {
    if constexpr (std::is_same_v<T, Tensor>) {
      return writable_tensor(given(index));
    } else {
      return list_of(given(index), "a list of tensors", writable_tensor);
    }
  }

  /// What the call returns for a destination.
  [[nodiscard]] nb::object written(int index, Tensor&& tensor) const;
  [[nodiscard]] nb::object written(int index, TensorList tensors) const;

  /// The value that `operation` gives. Other threads run meanwhile, unless it is sure to be over at once.
  auto run(const auto& operation) const {
    if (work_ <= most_work_under_gil) return unwrap(operation(current_context()));
    const Context context = current_context();
    return unwrap([&] {
      const nb::gil_scoped_release release;
      return operation(context);
    }());
  }

 private:
  /// A few microseconds' worth.
  static constexpr double most_work_under_gil = 8192;

  [[nodiscard]] Given given(int index) const { return {function_.parameters[index], objects_[index]}; }

  /// An operator's work is at most the product of its arguments' sizes.
  template <class T>
  void weigh(const T& value) {
    if constexpr (std::is_same_v<T, Tensor>) {
      work_ *= static_cast<double>(
          std::max<std::int64_t>({1, value.elements(), value.lod().sequences(), value.lod().rows()}));
    } else if constexpr (std::is_same_v<T, std::vector<std::int64_t>>) {
      for (const std::int64_t size : value) work_ *= static_cast<double>(std::max<std::int64_t>(1, size));
    } else if constexpr (std::is_same_v<T, TensorList> || std::is_same_v<T, RankTable> ||
                         std::is_same_v<T, Initializer>) {
      work_ *= 2 * most_work_under_gil;
    }
  }

  static void unwrap(const Status& status) {
    if (!status) raise_failure(status);
  }

  template <class T>
  static T unwrap(Result<T> result) {
    unwrap(result.status());
    return *std::move(result);
  }

  [[noreturn]] static void raise_failure(const Status& status);

  const Function& function_;
  std::array<PyObject*, Function::most_parameters> objects_{};
  double work_ = 1;
};

nb::object named_tuple(const char* type, auto&&... values) {
  return helper("raglan._ops", type)(to_python(std::forward<decltype(values)>(values))...);
}

using VectorCall = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*) noexcept;

PyObject* invoke(const Function& function, PyObject* const* arguments, Py_ssize_t count,
                 PyObject* keywords) noexcept;
void add_function(nb::module_& module, Function& function, VectorCall entry);

template <Function& function>
void add_function(nb::module_& module) {
  add_function(module, function,
               [](PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count,
                  PyObject* keywords) noexcept { return invoke(function, arguments, count, keywords); });
}

/// Raises `raglan.Error`.
void set_error(const Status& status) noexcept;
/// Keeps what a callback raised inside the library, for this thread's call to raise in place of its status.
void keep_callback_error(nb::python_error error);

}  // namespace raglan::python
