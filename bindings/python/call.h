// What the generated operator functions are made of. They take Python's vector calls themselves, because a
// small call has no time for more.
#pragma once

#include <algorithm>
#include <array>

#include "bindings/python/devices.h"

namespace raglan::python {

class Call;

struct Function {
  static constexpr std::size_t most_parameters = 24;

  const char* name;
  std::vector<std::string_view> parameters;
  std::size_t required;  ///< They come first.
  nb::object (*body)(Call& call);
  const char* doc;
  std::size_t positional = required;  ///< The rest go by keyword.

  std::vector<PyObject*> keywords{};  ///< The parameters, interned.
  PyMethodDef definition{};
};

/// The arguments of one call, by their place in `Function::parameters`.
class Call {
 public:
  Call(const Function& function, PyObject* const* arguments, std::size_t count, PyObject* keywords);

  [[nodiscard]] bool names(int index) const { return objects_[index] != nullptr; }
  /// `None` is the same as leaving it out.
  [[nodiscard]] bool has(int index) const { return names(index) && objects_[index] != Py_None; }
  /// For an extra output: `True`, or where to put it.
  [[nodiscard]] bool asks_for(int index) const { return has(index) && objects_[index] != Py_False; }
  /// The first is the main output.
  [[nodiscard]] bool has_destinations(std::initializer_list<int> indices) const {
    return has(*indices.begin()) ||
           std::ranges::any_of(indices, [this](int index) { return is_place(index); });
  }

  template <class T>
  T read(int index) {
    T value = from_python<T>(given(index));
    weigh(value);
    follow(value);
    return value;
  }

  /// A prepared layer, whose device is the call's.
  template <class T>
  const T& layer(int index) {
    const T& packed = nb::cast<const T&>(given(index).object);
    may_take_long();
    if (packed.device().kind != DeviceKind::cpu) follow(packed.device());
    return packed;
  }

  /// For an operator whose result's size is in its input's values.
  void may_take_long() { work_ *= 2 * most_work_under_gil; }

  /// That of the argument `other`, if it has one and this is plain numbers.
  [[nodiscard]] std::optional<DType> dtype_for_numbers(int index, int other);

  /// For a tensor that the result does not view. Plain numbers take `dtype`, and the call's device.
  Tensor borrow(int index, std::optional<DType> dtype = {}) {
    Tensor tensor = borrowed_tensor(given(index), dtype);
    if (device_ && dtype && is_numbers(objects_[index])) tensor = on_device(tensor);
    weigh(tensor);
    follow(tensor);
    return tensor;
  }

  template <class T>
  [[nodiscard]] T destination(int index) {
    T value = writable<T>(index);
    follow(value);
    return value;
  }

  /// What `describe` gives, if some of the outputs have no destination.
  [[nodiscard]] auto specs_unless_given(std::initializer_list<int> indices, const auto& describe) const {
    const bool all = std::ranges::all_of(indices, [this](int index) { return is_place(index); });
    return all ? decltype(unwrap(describe()))() : unwrap(describe());
  }
  /// A new one is on the call's device, unless `device` names another.
  [[nodiscard]] Tensor destination_or_new(int index, const TensorSpec& spec,
                                          std::optional<Device> device = {});

  /// What the call returns for a destination.
  [[nodiscard]] nb::object written(int index, Tensor&& tensor) const;
  [[nodiscard]] nb::object written(int index, TensorList tensors) const;

  /// The value that `operation` gives. Other threads run meanwhile, unless it is sure to be over at once.
  // NOLINTNEXTLINE(modernize-use-nodiscard): some operations give nothing.
  auto run(const auto& operation) const {
    if (work_ <= most_work_under_gil && !device_) return unwrap(operation(cpu_context()));
    const Context context = context_on(device_.value_or(Device()));
    return unwrap([&] {
      const WithoutGil released;
      return operation(context);
    }());
  }

 private:
  /// A few microseconds' worth.
  static constexpr double most_work_under_gil = 8192;

  [[nodiscard]] Given given(int index) const { return {function_.parameters[index], objects_[index]}; }

  [[nodiscard]] bool is_place(int index) const { return asks_for(index) && objects_[index] != Py_True; }

  /// Python's own, or a list of them.
  static bool is_numbers(PyObject* object) {
    return PyFloat_CheckExact(object) || PyLong_Check(object) || PyList_Check(object) ||
           PyTuple_Check(object);
  }

  template <class T>
  [[nodiscard]] T writable(int index) const {
    if constexpr (std::is_same_v<T, Tensor>) {
      return writable_tensor(given(index));
    } else {
      return list_of(given(index), "a list of tensors", writable_tensor);
    }
  }

  /// One number needs no copy.
  [[nodiscard]] Tensor on_device(const Tensor& numbers) const;

  /// A call runs on the device that it names, or else on that of its first tensor that is on a GPU.
  void follow(Device named) { device_ = named; }
  void follow(const Tensor& tensor) {
    if (tensor.device().kind != DeviceKind::cpu && !device_) device_ = tensor.device();
  }
  void follow(const TensorList& tensors) {
    for (const Tensor& tensor : tensors) follow(tensor);
  }
  void follow(const auto& /*other*/) {}

  /// An operator's work is at most the product of its arguments' sizes.
  template <class T>
  void weigh(const T& value) {
    if constexpr (std::is_same_v<T, Tensor>) {
      // The other sizes of an empty one still count, as in a product of [n, 0] and [0, n].
      work_ *= value.elements() > 0 ? static_cast<double>(std::max(value.elements(), value.lod().sequences()))
                                    : 2 * most_work_under_gil;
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
  std::array<PyObject*, Function::most_parameters> objects_{};
  double work_ = 1;
  std::optional<Device> device_;
};

nb::object named_tuple(const char* type, auto&&... values) {
  return helper("raglan._ops", type)(to_python(std::forward<decltype(values)>(values))...);
}

using VectorCall = PyObject* (*)(PyObject*, PyObject* const*, Py_ssize_t, PyObject*) noexcept;

PyObject* invoke(const Function& function, PyObject* const* arguments, Py_ssize_t count,
                 PyObject* keywords) noexcept;
nb::object function_of(Function& function, VectorCall entry);

template <Function& function>
nb::object function_of() {
  return function_of(
      function, [](PyObject* /*module*/, PyObject* const* arguments, Py_ssize_t count,
                   PyObject* keywords) noexcept { return invoke(function, arguments, count, keywords); });
}

template <Function& function>
void add_function(nb::module_& module) {
  module.attr(function.name) = function_of<function>();
}

/// Raises `raglan.Error`.
void set_error(const Status& status) noexcept;

}  // namespace raglan::python
