// Argument parsing and execution for the generated operator functions. They implement Python's vectorcall
// protocol directly, because nanobind's dispatch would cost as much as a small operator.
#pragma once

#include <algorithm>
#include <array>

#include "bindings/python/callbacks.h"
#include "bindings/python/devices.h"
#include "bindings/python/errors.h"

namespace raglan::python {

class Call;

/// The signature and the body of a Python function.
struct Function {
  static constexpr std::size_t max_parameters = 24;

  const char* name;
  std::vector<std::string_view> parameters;
  std::size_t required;  ///< The number of required parameters, which come first.
  nb::object (*body)(Call& call);
  const char* doc;
  std::size_t positional = required;  ///< The parameters after this many are keyword-only.

  std::vector<PyObject*> keywords{};  ///< The parameter names, as interned strings.
  std::optional<int> axis{};          ///< The index of the parameter `axis`, if there is one.
  PyMethodDef definition{};
};

/// The arguments of one call, indexed by their position in `Function::parameters`.
class Call {
 public:
  Call(const Function& function, PyObject* const* arguments, std::size_t count, PyObject* keywords);

  [[nodiscard]] Argument argument_at(int index) const {
    return {function_.parameters[index], objects_[index]};
  }
  /// Whether the caller passed the argument, even as `None`.
  [[nodiscard]] bool names(int index) const { return objects_[index] != nullptr; }
  /// Whether the caller passed the argument. `None` counts as leaving it out.
  [[nodiscard]] bool has(int index) const { return names(index) && objects_[index] != Py_None; }
  /// Whether the caller asked for an optional output, by passing `True` or a destination for it.
  [[nodiscard]] bool asks_for(int index) const { return has(index) && objects_[index] != Py_False; }
  /// Whether the caller passed a destination for any of these outputs. The first index is the main output.
  [[nodiscard]] bool has_destinations(std::initializer_list<int> indices) const {
    return has(*indices.begin()) ||
           std::ranges::any_of(indices, [this](int index) { return is_destination(index); });
  }

  template <class T>
  T read(int index) {
    T value = from_python<T>(argument_at(index));
    count_work(value);
    infer_device(value);
    return value;
  }

  /// Reads a prepared layer. The call then runs on that layer's device.
  template <class T>
  const T& layer(int index) {
    const T& packed = nb::cast<const T&>(argument_at(index).object);
    may_take_long();
    if (packed.device().kind != DeviceKind::cpu) infer_device(packed.device());
    return packed;
  }

  /// Makes `run` release the GIL. This is for work that the sizes of the arguments do not bound, as when the
  /// size of the result depends on the values of an input.
  void may_take_long() { work_ *= 2 * max_work_under_gil; }

  /// If argument `index` is Python numbers, returns the dtype that they should take from argument `other`.
  [[nodiscard]] std::optional<DType> dtype_for_numbers(int index, int other);

  /// Reads a tensor without taking ownership, so the result must not be a view of it. Python numbers are
  /// converted to `dtype`, and moved to the call's device.
  Tensor borrow(int index, std::optional<DType> dtype = {}) {
    Tensor tensor = borrowed_tensor(argument_at(index), dtype);
    if (device_ && dtype && is_numbers(objects_[index])) tensor = on_device(tensor);
    count_work(tensor);
    infer_device(tensor);
    return tensor;
  }

  template <class T>
  [[nodiscard]] T destination(int index) {
    T value = writable<T>(index);
    infer_device(value);
    return value;
  }

  /// Returns the output specs that `describe` computes, or empty specs if every output has a destination.
  [[nodiscard]] auto specs_unless_given(std::initializer_list<int> indices, const auto& describe) const {
    const bool all = std::ranges::all_of(indices, [this](int index) { return is_destination(index); });
    return all ? decltype(unwrap(describe()))() : unwrap(describe());
  }
  /// Returns the caller's destination, or else allocates a tensor on `device`, by default the call's device.
  [[nodiscard]] Tensor destination_or_new(int index, const TensorSpec& spec,
                                          std::optional<Device> device = {});

  /// Returns the Python object for an output that has been written to its destination.
  [[nodiscard]] nb::object written(int index, Tensor&& tensor) const;
  [[nodiscard]] nb::object written(int index, TensorList tensors) const;

  /// Runs `operation`, and returns its value or raises its error. The GIL is released meanwhile, except for
  /// a CPU call that is certain to be short.
  // NOLINTNEXTLINE(modernize-use-nodiscard): some operations return nothing.
  auto run(const auto& operation) const {
    if (work_ <= max_work_under_gil && !device_) return unwrap(operation(cpu_context()));
    const Context context = context_on(device_.value_or(Device()));
    return unwrap([&] {
      const WithoutGil released;
      return operation(context);
    }());
  }

 private:
  /// This much work takes a few microseconds.
  static constexpr double max_work_under_gil = 8192;

  /// Refuses an axis that PyTorch would read as another dimension of one of the arguments before it.
  void check_axis(int axis) const;

  [[nodiscard]] bool is_destination(int index) const { return asks_for(index) && objects_[index] != Py_True; }

  /// Whether the object is a Python number, or a list or a tuple, which may hold numbers.
  static bool is_numbers(PyObject* object) {
    return PyFloat_CheckExact(object) || PyLong_Check(object) || PyList_Check(object) ||
           PyTuple_Check(object);
  }

  template <class T>
  [[nodiscard]] T writable(int index) const {
    if constexpr (std::is_same_v<T, Tensor>) {
      return writable_tensor(argument_at(index));
    } else {
      return list_of(argument_at(index), "a list of tensors", writable_tensor);
    }
  }

  /// Moves the numbers to the call's device. A single number is filled in there, which needs no copy.
  [[nodiscard]] Tensor on_device(const Tensor& numbers) const;

  /// A call runs on the device that its `device` argument names, or else on that of its first GPU tensor.
  void infer_device(Device named) { device_ = named; }
  void infer_device(const Tensor& tensor) {
    if (tensor.device().kind != DeviceKind::cpu && !device_) device_ = tensor.device();
  }
  void infer_device(const TensorList& tensors) {
    for (const Tensor& tensor : tensors) infer_device(tensor);
  }
  void infer_device(const auto& /*other*/) {}

  /// Updates the estimate of the work. An operator's work is at most the product of its arguments' sizes.
  template <class T>
  void count_work(const T& value) {
    if constexpr (std::is_same_v<T, Tensor>) {
      // An empty tensor can still cause much work: the matrix product of [n, 0] and [0, n] is [n, n].
      work_ *= value.elements() > 0 ? static_cast<double>(std::max(value.elements(), value.lod().sequences()))
                                    : 2 * max_work_under_gil;
    } else if constexpr (std::is_same_v<T, std::int64_t>) {
      work_ *= static_cast<double>(std::max<std::int64_t>(1, value));
    } else if constexpr (std::is_same_v<T, std::vector<std::int64_t>>) {
      for (const std::int64_t size : value) work_ *= static_cast<double>(std::max<std::int64_t>(1, size));
    } else if constexpr (std::is_same_v<T, TensorList> || std::is_same_v<T, RankTable> ||
                         std::is_same_v<T, Initializer>) {
      may_take_long();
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

  const Function& function_;
  std::array<PyObject*, Function::max_parameters> objects_{};
  double work_ = 1;
  std::optional<Device> device_;
};

/// Returns the outputs of an operator as the named tuple whose class name is `type`.
nb::object named_tuple(const char* type, auto&&... values) {
  return call_python(callbacks().output_types[type], to_python(std::forward<decltype(values)>(values))...);
}

using VectorCall = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*) noexcept;

/// Parses the arguments and runs the function. A C++ exception becomes a Python one.
PyObject* invoke(const Function& function, PyObject* const* arguments, Py_ssize_t count,
                 PyObject* keywords) noexcept;
nb::object make_function(Function& function, VectorCall entry);

template <Function& function>
nb::object make_function() {
  return make_function(
      function, [](PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count,
                   PyObject* keywords) noexcept { return invoke(function, arguments, count, keywords); });
}

template <Function& function>
void add_function(nb::module_& module) {
  module.attr(function.name) = make_function<function>();
}

}  // namespace raglan::python
