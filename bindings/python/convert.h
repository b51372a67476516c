// Python objects to the library's values, and back. Whatever is not on a fast path goes to a helper in
// Python.
#pragma once

#include <nanobind/nanobind.h>
#include <raglan/initializer.h>
#include <raglan/rank_table.h>

#include <optional>

#include "bindings/python/gil.h"
#include "runtime/core/refuse.h"

namespace raglan::python {

namespace nb = nanobind;

/// An argument. Its name is for refusals.
struct Given {
  std::string_view name;
  nb::handle object;
};

/// Refuses what is not a `T`. Each choice of the declarations has one too.
template <class T>
T from_python(const Given& given);

// clang-format off
template <> bool from_python(const Given& given);
template <> std::int64_t from_python(const Given& given);
template <> std::uint64_t from_python(const Given& given);
template <> double from_python(const Given& given);
template <> Scalar from_python(const Given& given);
template <> std::vector<std::int64_t> from_python(const Given& given);
template <> std::string from_python(const Given& given);
template <> DType from_python(const Given& given);
template <> Device from_python(const Given& given);
template <> Lod from_python(const Given& given);
template <> Tensor from_python(const Given& given);
template <> TensorList from_python(const Given& given);
template <> NamedTensors from_python(const Given& given);
template <> RankTable from_python(const Given& given);
template <> Initializer from_python(const Given& given);
// clang-format on

int choice(const Given& given, std::initializer_list<std::pair<std::string_view, int>> choices);

[[noreturn]] void refuse_type(const Given& given, std::string_view expected);

inline bool is_list(nb::handle object) { return PyList_Check(object.ptr()) || PyTuple_Check(object.ptr()); }

/// The items of a list or a tuple, as `read` gives them.
template <class T>
std::vector<T> list_of(const Given& given, std::string_view expected,
                       T (*read)(const Given&) = from_python<T>) {
  if (!is_list(given.object)) refuse_type(given, expected);
  std::vector<T> items;
  for (const nb::handle item : nb::tuple(given.object)) {
    const std::string name = std::string(given.name) + '[' + std::to_string(items.size()) + ']';
    items.push_back(read({name, item}));
  }
  return items;
}

/// A tensor that lasts only as long as the argument, in which plain Python numbers have `dtype`.
Tensor borrowed_tensor(const Given& given, std::optional<DType> dtype);
/// Refuses what could only be taken as a copy.
Tensor writable_tensor(const Given& given);
/// Offsets or lengths: one level, or a list of levels.
std::vector<std::vector<std::int64_t>> levels_of(const Given& given);
/// An empty list is a batch of no sequences.
Lod lod_of_lengths(nb::handle lengths);

inline nb::object to_python(nb::object object) { return object; }
inline nb::object to_python(std::string_view text) { return nb::str(text.data(), text.size()); }
nb::object to_python(Tensor tensor);
inline nb::object to_python(RankTable table) { return nb::cast(std::move(table)); }

inline nb::object to_python(TensorList tensors) {
  nb::list list;
  for (Tensor& tensor : tensors) list.append(to_python(std::move(tensor)));
  return list;
}

/// Keeps `object` alive. Any thread may drop it.
std::shared_ptr<PyObject> hold(nb::handle object);

/// Python code may give up the GIL and take it again, so it is called through `hang_if_finalizing`.
struct Helper {
  nb::object function;

  nb::object operator()(auto&&... arguments) const {
    return hang_if_finalizing([&] { return function(std::forward<decltype(arguments)>(arguments)...); });
  }
};

/// Something that the Python half of the package defines.
Helper helper(const char* module, const char* name);

/// Keeps what a callback raised inside the library, for this thread's call to raise in place of its status.
void keep_callback_error(nb::python_error error);
/// Raises that if there is one, and otherwise `raglan.Error`.
[[noreturn]] void raise_failure(const Status& status);

}  // namespace raglan::python
