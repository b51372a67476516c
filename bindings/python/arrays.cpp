#include "bindings/python/arrays.h"

#define NPY_NO_DEPRECATED_API NPY_1_7_API_VERSION
#include <numpy/ndarrayobject.h>

#include <cstring>

#include "bindings/dlpack.h"
#include "bindings/python/devices.h"
#include "bindings/python/storage.h"
#include "runtime/core/element.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/gpu/tracked_memory.h"

namespace raglan::python {
namespace {

/// In the order of `DType`.
constexpr std::array<int, all_dtypes.size()> numpy_types{
    NPY_FLOAT32, NPY_FLOAT64, NPY_FLOAT16, NPY_UINT16, NPY_INT8, NPY_UINT8, NPY_INT32, NPY_INT64, NPY_BOOL};

PyArrayObject* as_array(nb::handle object) { return reinterpret_cast<PyArrayObject*>(object.ptr()); }

IntList shape_of(PyArrayObject* array) {
  return std::span<const std::int64_t>(PyArray_DIMS(array), PyArray_NDIM(array));
}

std::optional<DType> dtype_of_array(PyArrayObject* array) {
  const int type = PyArray_TYPE(array) == NPY_LONGLONG ? NPY_INT64 : PyArray_TYPE(array);
  const auto* const found = std::ranges::find(numpy_types, type);
  if (found == numpy_types.end() || type == NPY_UINT16) return std::nullopt;
  return all_dtypes[found - numpy_types.begin()];
}

/// Whether kernels can read it where it lies.
bool is_plain(PyArrayObject* array) { return PyArray_ISALIGNED(array) && PyArray_ISNOTSWAPPED(array); }

Tensor view_of(const Given& given, DType dtype) {
  PyArrayObject* const array = as_array(given.object);
  const IntList shape = shape_of(array);
  ViewOptions options{.owner = hold(given.object), .read_only = !PyArray_ISWRITEABLE(array)};
  if (!PyArray_IS_C_CONTIGUOUS(array)) {
    options.strides.assign(PyArray_STRIDES(array), PyArray_STRIDES(array) + shape.size());
    for (std::int64_t& stride : options.strides) stride /= size_of(dtype);
  }
  // NumPy does not align what is empty.
  void* const data = std::ranges::count(shape, 0) > 0 ? nullptr : PyArray_DATA(array);
  return named(given.name, Tensor::view(data, dtype, shape, options));
}

/// That of an array that needs no help from Python.
std::optional<DType> plain_dtype(nb::handle object) {
  const bool qualifies = PyArray_CheckExact(object.ptr()) && is_plain(as_array(object));
  return qualifies ? dtype_of_array(as_array(object)) : std::nullopt;
}

/// That of a plain array that also needs no checks.
std::optional<DType> contiguous_dtype(nb::handle object) {
  const std::optional<DType> dtype = plain_dtype(object);
  return dtype && PyArray_IS_C_CONTIGUOUS(as_array(object)) && PyArray_NDIM(as_array(object)) <= max_rank
             ? dtype
             : std::nullopt;
}

Tensor borrow(nb::handle array, DType dtype) {
  return TensorInternals::borrow(PyArray_DATA(as_array(array)), {dtype, Shape(shape_of(as_array(array)))});
}

/// A tensor or a plain NumPy array is taken here, and anything else by the helper of that name.
Tensor take(const Given& given, const char* slowly, const auto&... more) {
  if (const std::optional<DType> dtype = plain_dtype(given.object)) return view_of(given, *dtype);
  if (nb::isinstance<Tensor>(given.object)) {
    Tensor tensor = nb::cast<const Tensor&>(given.object);
    check_storage(given.name, tensor);
    return tensor;
  }
  return nb::cast<const Tensor&>(
      helper("raglan._arrays", slowly)(to_python(given.name), given.object, more...));
}

Tensor tensor_of_number(const Given& given, DType dtype) {
  const Element number = to_element(given.name, from_python<Scalar>(given), dtype, Overflow::refused);
  Tensor tensor = *Tensor::empty(dtype, {});
  std::memcpy(tensor.mutable_data(), &number.bits, size_of(dtype));
  return tensor;
}

Tensor from_numpy(nb::handle name, nb::handle array, nb::handle dtype) {
  const std::string text = from_python<std::string>({"name", name});
  const std::optional<DType> known = dtype_named(from_python<std::string>({"dtype", dtype}));
  if (!known) refuse_dtype(text, nb::str(dtype).c_str());
  if (!PyArray_Check(array.ptr()) || !is_plain(as_array(array)) ||
      PyArray_ITEMSIZE(as_array(array)) != size_of(*known)) {
    refuse_type({text, array}, "an aligned NumPy array of that dtype");
  }
  return view_of({text, array}, *known);
}

template <class Managed>
constexpr bool is_versioned = std::is_same_v<Managed, DLManagedTensorVersioned>;

/// Whoever takes over a capsule's tensor renames the capsule.
template <class Managed>
constexpr const char* capsule_name = is_versioned<Managed> ? "dltensor_versioned" : "dltensor";
template <class Managed>
constexpr const char* used_capsule_name = is_versioned<Managed> ? "used_dltensor_versioned" : "used_dltensor";

template <class Managed>
Managed* unused_in(PyObject* capsule) {
  if (PyCapsule_IsValid(capsule, capsule_name<Managed>) == 0) return nullptr;
  return static_cast<Managed*>(PyCapsule_GetPointer(capsule, capsule_name<Managed>));
}

template <class Managed>
Tensor consume(const Given& capsule, Managed* managed, nb::handle storage) {
  bool read_only = false;  // NOLINT(misc-const-correctness)
  if constexpr (is_versioned<Managed>) {
    dlpack::check_version(capsule.name, *managed);
    read_only = dlpack::is_read_only(*managed);
  }
  PyCapsule_SetName(capsule.object.ptr(), used_capsule_name<Managed>);
  std::shared_ptr<const void> owner = dlpack::Owned<Managed>(managed);
  const DLDevice where = managed->dl_tensor.device;
  owner = with_current_stream(dlpack::device_for(capsule.name, where.device_type, where.device_id), owner);
  if (!storage.is_none()) owner = with_storage(owner, storage);
  return dlpack::view_of(capsule.name, managed->dl_tensor, owner, read_only);
}

Tensor consume(const Given& capsule, nb::handle storage) {
  PyObject* const object = capsule.object.ptr();
  if (auto* managed = unused_in<DLManagedTensorVersioned>(object)) return consume(capsule, managed, storage);
  if (auto* managed = unused_in<DLManagedTensor>(object)) return consume(capsule, managed, storage);
  refuse_type(capsule, "a DLPack capsule that has not been used");
}

Tensor from_capsule(nb::handle name, nb::handle capsule, bool same_stream, nb::handle storage) {
  Tensor tensor = consume({from_python<std::string>({"name", name}), capsule}, storage);
  if (tensor.device() != Device()) {
    gpu::TrackedMemory::of(tensor)->record_import(gpu::Queue::of(context_on(tensor.device())), same_stream);
  }
  return tensor;
}

template <class Managed>
nb::object capsule_of(const Tensor& tensor) {
  dlpack::Owned<Managed> managed(dlpack::share<Managed>(tensor));
  nb::object capsule = nb::steal(PyCapsule_New(managed.get(), capsule_name<Managed>, [](PyObject* self) {
    const dlpack::Owned<Managed> unused(unused_in<Managed>(self));
  }));
  if (!capsule) throw nb::python_error();
  std::ignore = managed.release();
  return capsule;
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

Tensor borrowed_tensor(const Given& given, std::optional<DType> dtype) {
  if (const std::optional<DType> own = contiguous_dtype(given.object)) return borrow(given.object, *own);
  if (!dtype) return from_python<Tensor>(given);
  if (PyFloat_CheckExact(given.object.ptr()) || PyLong_CheckExact(given.object.ptr())) {
    return tensor_of_number(given, *dtype);
  }
  return take(given, "as_tensor", name_of(*dtype).data());
}

Tensor writable_tensor(const Given& given) {
  const std::optional<DType> dtype = contiguous_dtype(given.object);
  Tensor tensor = dtype && PyArray_ISWRITEABLE(as_array(given.object)) ? borrow(given.object, *dtype)
                                                                       : take(given, "as_destination");
  if (dtype) TensorInternals::set_owner(tensor, hold(given.object));
  return tensor;
}

template <>
Tensor from_python(const Given& given) {
  return take(given, "as_tensor");
}

template <>
TensorList from_python(const Given& given) {
  return list_of<Tensor>(given, "a list of tensors");
}

nb::object to_python(Tensor tensor) {
  forbid_resize(tensor);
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

nb::object to_capsule(const Tensor& tensor, bool versioned) {
  if (versioned) return capsule_of<DLManagedTensorVersioned>(tensor);
  if (tensor.is_read_only()) {
    throw nb::buffer_error("the tensor is read-only, which DLPack cannot say before version 1");
  }
  return capsule_of<DLManagedTensor>(tensor);
}

void add_arrays(nb::module_& module) {
  if (_import_array() != 0) throw nb::python_error();
  module.def("from_numpy", from_numpy);
  module.def("from_capsule", from_capsule, nb::arg(), nb::arg(), nb::arg(), nb::arg().none());
  module.def("bits_of", [](const Tensor& tensor) { return to_numpy(tensor); });
}

}  // namespace raglan::python
