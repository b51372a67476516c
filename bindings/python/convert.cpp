#include "bindings/python/convert.h"

#include "bindings/python/callbacks.h"
#include "runtime/core/element.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/core/wording.h"

namespace raglan::python {
namespace {

/// Returns the exact value if the object is an integer that fits in 64 bits, signed or unsigned.
std::optional<Scalar> as_integer(nb::handle object) {
  if (PyIndex_Check(object.ptr()) == 0) return std::nullopt;
  if (const nb::object index = nb::steal(PyNumber_Index(object.ptr()))) {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(index.ptr(), &overflow);
    if (overflow == 0) return value;
    const unsigned long long large = PyLong_AsUnsignedLongLong(index.ptr());
    if (PyErr_Occurred() == nullptr) return large;
  }
  PyErr_Clear();
  return std::nullopt;
}

std::int64_t exact_integer(const Argument& argument, const Scalar& number, DType dtype) {
  return static_cast<std::int64_t>(to_element(argument.name, number, dtype, Overflow::refused).bits);
}

}  // namespace

void refuse_type(const Argument& argument, std::string_view expected) {
  refuse(StatusCode::invalid_argument, "{} is of type {}, expected {}", argument.name,
         Py_TYPE(argument.object.ptr())->tp_name, expected);
}

template <>
Scalar from_python(const Argument& argument) {
  if (!PyFloat_CheckExact(argument.object.ptr()) && nb::isinstance<Tensor>(argument.object) &&
      nb::cast<const Tensor&>(argument.object).device() != Device()) {
    refuse(StatusCode::invalid_argument,
           "{} is a tensor on a GPU, expected a number; its item() waits for it", argument.name);
  }
  if (const std::optional<Scalar> integer = as_integer(argument.object)) return *integer;
  if (!PyFloat_Check(argument.object.ptr()) && nb::hasattr(argument.object, "requires_grad")) {
    callbacks().check_not_differentiated(argument.name, argument.object);
  }
  const double real = PyFloat_AsDouble(argument.object.ptr());
  if (real == -1 && PyErr_Occurred() != nullptr) {
    const bool overflows = PyErr_ExceptionMatches(PyExc_OverflowError) != 0;
    PyErr_Clear();
    if (overflows) refuse(StatusCode::invalid_argument, "{} is too large for any dtype", argument.name);
    refuse_type(argument, "a number");
  }
  return real;
}

template <>
bool from_python(const Argument& argument) {
  return exact_integer(argument, from_python<Scalar>(argument), DType::boolean) != 0;
}

template <>
std::int64_t from_python(const Argument& argument) {
  if (PyLong_CheckExact(argument.object.ptr())) {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(argument.object.ptr(), &overflow);
    if (overflow == 0) return value;
  }
  return exact_integer(argument, from_python<Scalar>(argument), DType::int64);
}

/// Accepts any 64-bit pattern, whether it is written as a signed or as an unsigned integer.
template <>
std::uint64_t from_python(const Argument& argument) {
  const Scalar number = from_python<Scalar>(argument);
  return number.integer() != 0 ? number.integer() : exact_integer(argument, number, DType::int64);
}

template <>
double from_python(const Argument& argument) {
  return from_python<Scalar>(argument).real();
}

template <>
std::vector<std::int64_t> from_python(const Argument& argument) {
  if (is_list(argument.object)) return list_of<std::int64_t>(argument, "");
  const Tensor integers = callbacks().as_integers(argument.name, argument.object);
  const std::span<const std::int64_t> values = *integers.values<std::int64_t>();
  return {values.begin(), values.end()};
}

template <>
std::string from_python(const Argument& argument) {
  if (!nb::isinstance<nb::str>(argument.object)) refuse_type(argument, "a string");
  Py_ssize_t size = 0;
  const char* const text = PyUnicode_AsUTF8AndSize(argument.object.ptr(), &size);
  if (text == nullptr) throw nb::python_error();
  return {text, static_cast<std::size_t>(size)};
}

template <>
DType from_python(const Argument& argument) {
  const auto name_in = [&](nb::handle text) { return from_python<std::string>({argument.name, text}); };
  const std::string name = nb::isinstance<nb::str>(argument.object)
                               ? name_in(argument.object)
                               : name_in(callbacks().dtype_name(argument.object));
  if (const std::optional<DType> dtype = dtype_named(name)) return *dtype;
  refuse(StatusCode::invalid_dtype, "{} is {}, expected one of {}", argument.name, in_quotes(name),
         dtype_names());
}

int choice(const Argument& argument, std::initializer_list<std::pair<std::string_view, int>> choices) {
  const std::string word = from_python<std::string>(argument);
  for (const auto& [known, value] : choices) {
    if (known == word) return value;
  }
  std::vector<std::string_view> words;
  for (const auto& entry : choices) words.push_back(entry.first);
  refuse(StatusCode::invalid_argument, "{} is {}, expected one of {}", argument.name, in_quotes(word),
         listed(words));
}

template <>
NamedTensors from_python(const Argument& argument) {
  if (!nb::hasattr(argument.object, "items")) refuse_type(argument, "tensors by name");
  NamedTensors tensors;
  for (const nb::handle item : argument.object.attr("items")()) {
    const std::string name =
        from_python<std::string>({format("a key of {}", argument.name), nb::object(item[0])});
    tensors.emplace(
        name, from_python<Tensor>({format("{}[{}]", argument.name, in_quotes(name)), nb::object(item[1])}));
  }
  return tensors;
}

template <>
RankTable from_python(const Argument& argument) {
  if (!nb::isinstance<RankTable>(argument.object)) refuse_type(argument, "a rank table, from lod_rank_table");
  return nb::cast<const RankTable&>(argument.object);
}

std::string path_of(const nb::bytes& path) {
  std::string name(path.c_str(), path.size());
  if (name.find('\0') != std::string::npos) {
    refuse(StatusCode::invalid_argument, "{}: a path cannot hold a NUL", name);
  }
  return name;
}

std::shared_ptr<PyObject> retain(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* retained) {
            if (!nb::is_alive()) return;
            const WithGil lock;
            hang_if_finalizing([retained] { Py_DECREF(retained); });
          }};
}

}  // namespace raglan::python
