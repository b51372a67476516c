// Converts Python objects to the library's values, and back. Tensors, NumPy arrays and numbers are converted
// here, because small calls need the speed. Every other object goes to a Python function in "callbacks.h".
#pragma once

#include <nanobind/nanobind.h>
#include <raglan/initializer.h>
#include <raglan/precision.h>
#include <raglan/rank_table.h>

#include <optional>

#include "bindings/python/gil.h"
#include "runtime/core/refuse.h"

namespace raglan::python {

namespace nb = nanobind;

/// An argument of a call, with the name that error messages use for it.
struct Argument {
  std::string_view name;
  nb::handle object;
};

/// Converts the argument to a `T`, or refuses it. The generated code specializes this for each enum that the
/// operators declare.
template <class T>
T from_python(const Argument& argument);

// clang-format off
template <> bool from_python(const Argument& argument);
template <> std::int64_t from_python(const Argument& argument);
template <> std::uint64_t from_python(const Argument& argument);
template <> double from_python(const Argument& argument);
template <> Scalar from_python(const Argument& argument);
template <> std::vector<std::int64_t> from_python(const Argument& argument);
template <> std::string from_python(const Argument& argument);
template <> DType from_python(const Argument& argument);
template <> Device from_python(const Argument& argument);
template <> Precision from_python(const Argument& argument);
template <> Lod from_python(const Argument& argument);
template <> Tensor from_python(const Argument& argument);
template <> TensorList from_python(const Argument& argument);
template <> NamedTensors from_python(const Argument& argument);
template <> RankTable from_python(const Argument& argument);
template <> Initializer from_python(const Argument& argument);
// clang-format on

/// Returns the number that `choices` pairs with a string argument, and refuses any other string.
int choice(const Argument& argument, std::initializer_list<std::pair<std::string_view, int>> choices);

[[noreturn]] void refuse_type(const Argument& argument, std::string_view expected);

inline bool is_list(nb::handle object) { return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()); }

/// Converts each item of a list or a tuple with `read`.
template <class T>
std::vector<T> list_of(const Argument& argument, std::string_view expected,
                       T (*read)(const Argument&) = from_python<T>) {
  if (!is_list(argument.object)) refuse_type(argument, expected);
  std::vector<T> items;
  for (const nb::handle item : nb::tuple(argument.object)) {
    const std::string name = std::string(argument.name) + '[' + std::to_string(items.size()) + ']';
    items.push_back(read({name, item}));
  }
  return items;
}

/// Returns a tensor that is valid only while the argument is alive. Python numbers are converted to `dtype`.
Tensor borrowed_tensor(const Argument& argument, std::optional<DType> dtype);
/// Returns a view to write into. It refuses an argument that could only be converted by copying.
Tensor writable_tensor(const Argument& argument);
/// Reads LoD offsets or lengths. The argument is either one level or a list of levels.
std::vector<std::vector<std::int64_t>> levels_of(const Argument& argument);
/// Builds a LoD from sequence lengths. An empty list means a batch of no sequences.
Lod lod_of_lengths(nb::handle lengths);
/// Converts the result of `os.fsencode` to a path, and refuses a NUL.
std::string path_of(const nb::bytes& path);

inline nb::object to_python(nb::object object) { return object; }
inline nb::object to_python(std::string_view text) { return nb::str(text.data(), text.size()); }
nb::object to_python(Tensor tensor);
inline nb::object to_python(RankTable table) { return nb::cast(std::move(table)); }

inline nb::object to_python(TensorList tensors) {
  nb::list list;
  for (Tensor& tensor : tensors) list.append(to_python(std::move(tensor)));
  return list;
}

/// Returns a reference that keeps `object` alive. Any thread may release it, with or without the GIL.
std::shared_ptr<PyObject> retain(nb::handle object);

}  // namespace raglan::python
