#include "bindings/python/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/ndarrayobject.h>

#include <cstring>

#include "bindings/python/callbacks.h"
#include "bindings/python/module.h"
#include "bindings/python/storage.h"
#include "runtime/core/element.h"
#include "runtime/core/tensor_internals.h"

namespace raglan::python {
namespace {

/// NumPy's type number for each `DType`, in the order of that enum. NumPy has no `bfloat16`, so that is given
/// as its bits.
constexpr std::array<int, all_dtypes.size()> numpy_types{
    NPY_FLOAT32, NPY_FLOAT64, NPY_FLOAT16, NPY_UINT16, NPY_INT8,   NPY_UINT8, NPY_INT32,
    NPY_INT64,   NPY_BOOL,    NPY_INT16,   NPY_UINT16, NPY_UINT32, NPY_UINT64};

PyArrayObject* as_array(nb::handle object) { return reinterpret_cast<PyArrayObject*>(object.ptr()); }

IntList shape_of(PyArrayObject* array) {
  return std::span<const std::int64_t>(PyArray_DIMS(array), PyArray_NDIM(array));
}

std::optional<DType> dtype_of_array(PyArrayObject* array) {
  const int type = PyArray_TYPE(array);
  if (type == NPY_LONGLONG) return DType::int64;
  if (type == NPY_ULONGLONG) return DType::uint64;
  if (type == NPY_UINT16) return DType::uint16;
  const auto* const found = std::ranges::find(numpy_types, type);
  if (found == numpy_types.end()) return std::nullopt;
  return all_dtypes[found - numpy_types.begin()];
}

/// Whether kernels can read the array in place: it is aligned, and in this machine's byte order.
bool is_native(PyArrayObject* array) { return PyArray_ISALIGNED(array) && PyArray_ISNOTSWAPPED(array); }

Tensor view_of(const Argument& argument, DType dtype) {
  PyArrayObject* const array = as_array(argument.object);
  const IntList shape = shape_of(array);
  ViewOptions options{.owner = retain(argument.object), .read_only = !PyArray_ISWRITEABLE(array)};
  if (!PyArray_IS_C_CONTIGUOUS(array)) {
    options.strides.assign(PyArray_STRIDES(array), PyArray_STRIDES(array) + shape.size());
    for (std::int64_t& stride : options.strides) stride /= size_of(dtype);
  }
  // NumPy does not align the data pointer of an empty array.
  void* const data = std::ranges::count(shape, 0) > 0 ? nullptr : PyArray_DATA(array);
  return named(argument.name, Tensor::view(data, dtype, shape, options));
}

/// Returns the dtype if the object is a NumPy array, not a subclass, that can be viewed without a callback.
std::optional<DType> viewable_dtype(nb::handle object) {
  const bool qualifies = PyArray_CheckExact(object.ptr()) && is_native(as_array(object));
  return qualifies ? dtype_of_array(as_array(object)) : std::nullopt;
}

/// Like `viewable_dtype`, but the array must also be contiguous and of a valid rank, so it needs no checks.
std::optional<DType> contiguous_dtype(nb::handle object) {
  const std::optional<DType> dtype = viewable_dtype(object);
  return dtype && PyArray_IS_C_CONTIGUOUS(as_array(object)) && PyArray_NDIM(as_array(object)) <= max_rank
             ? dtype
             : std::nullopt;
}

Tensor borrow(nb::handle array, DType dtype) {
  return TensorInternals::borrow(PyArray_DATA(as_array(array)), {dtype, Shape(shape_of(as_array(array)))});
}

/// Converts a `Tensor` or a viewable NumPy array here, and passes any other object to `slow_path`.
Tensor to_tensor(const Argument& argument, const auto& slow_path, const auto&... more) {
  if (const std::optional<DType> dtype = viewable_dtype(argument.object)) return view_of(argument, *dtype);
  if (nb::isinstance<Tensor>(argument.object)) {
    Tensor tensor = nb::cast<const Tensor&>(argument.object);
    check_storage(argument.name, tensor);
    return tensor;
  }
  return slow_path(argument.name, argument.object, more...);
}

Tensor tensor_of_number(const Argument& argument, DType dtype) {
  const Element number = to_element(argument.name, from_python<Scalar>(argument), dtype, Overflow::refused);
  Tensor tensor = *Tensor::empty(dtype, {});
  std::memcpy(tensor.mutable_data(), &number.bits, size_of(dtype));
  return tensor;
}

Tensor from_numpy(nb::handle name, nb::handle array, nb::handle dtype) {
  const std::string text = from_python<std::string>({"name", name});
  const std::optional<DType> known = dtype_named(from_python<std::string>({"dtype", dtype}));
  if (!known) refuse_dtype(text, nb::str(dtype).c_str());
  if (!PyArray_Check(array.ptr()) || !is_native(as_array(array)) ||
      PyArray_ITEMSIZE(as_array(array)) != size_of(*known)) {
    refuse_type({text, array}, "an aligned NumPy array of that dtype");
  }
  return view_of({text, array}, *known);
}

nb::object new_view(DType dtype, IntList shape, const npy_intp* strides, const void* data, bool read_only,
                    nb::handle owner) {
  nb::object array = nb::steal(PyArray_New(
      &PyArray_Type, static_cast<int>(shape.size()), shape.data(), numpy_types[static_cast<int>(dtype)],
      strides, const_cast<void*>(data), 0, read_only ? 0 : NPY_ARRAY_WRITEABLE, nullptr));
  if (!array) throw nb::python_error();
  if (data != nullptr && PyArray_SetBaseObject(as_array(array), owner.inc_ref().ptr()) != 0) {
    throw nb::python_error();
  }
  return array;
}

}  // namespace

Tensor borrowed_tensor(const Argument& argument, std::optional<DType> dtype) {
  if (const std::optional<DType> own = contiguous_dtype(argument.object)) {
    return borrow(argument.object, *own);
  }
  if (!dtype) return from_python<Tensor>(argument);
  if (PyFloat_CheckExact(argument.object.ptr()) || PyLong_CheckExact(argument.object.ptr())) {
    return tensor_of_number(argument, *dtype);
  }
  return to_tensor(argument, callbacks().as_tensor, dtype);
}

Tensor writable_tensor(const Argument& argument) {
  const std::optional<DType> dtype = contiguous_dtype(argument.object);
  Tensor tensor = dtype && PyArray_ISWRITEABLE(as_array(argument.object))
                      ? borrow(argument.object, *dtype)
                      : to_tensor(argument, callbacks().as_destination);
  if (dtype) TensorInternals::set_owner(tensor, retain(argument.object));
  return tensor;
}

template <>
Tensor from_python(const Argument& argument) {
  return to_tensor(argument, callbacks().as_tensor, std::nullopt);
}

template <>
TensorList from_python(const Argument& argument) {
  return list_of<Tensor>(argument, "a list of tensors");
}

nb::object to_python(Tensor tensor) {
  make_non_resizable(tensor);
  return nb::cast(std::move(tensor));
}

nb::object to_numpy(const Tensor& tensor) {
  check_storage("the tensor", tensor);
  if (tensor.device() != Device()) {
    refuse(StatusCode::invalid_argument, "the tensor is on {}, expected the CPU; give its to('cpu')",
           tensor.device());
  }
  Strides bytes = TensorInternals::strides(tensor);
  for (std::int64_t& stride : bytes) stride *= size_of(tensor.dtype());
  const void* const data = tensor.elements() == 0 ? nullptr : tensor.data();
  return new_view(tensor.dtype(), tensor.shape(), data == nullptr ? nullptr : bytes.data(), data,
                  tensor.is_read_only(), to_python(tensor));
}

nb::object to_numpy(std::span<const std::int64_t> values, nb::handle owner) {
  return new_view(DType::int64, {std::ssize(values)}, nullptr, values.data(), true, owner);
}

void add_arrays(nb::module_& module) {
  if (_import_array() != 0) throw nb::python_error();
  module.def("from_numpy", from_numpy);
  module.def("numpy_view", [](const Tensor& tensor) { return to_numpy(tensor); });
}

}  // namespace raglan::python
