#include "bindings/python/convert.h"
#include "runtime/core/element.h"
#include "runtime/core/tensor_internals.h"
#include "runtime/core/wording.h"

namespace raglan::python {
namespace {

/// Exact, if it is an integer of 64 bits.
std::optional<Scalar> as_integer(nb::handle object) {
  if (PyIndex_Check(object.ptr()) == 0) return std::nullopt;
  if (const nb::object whole = nb::steal(PyNumber_Index(object.ptr()))) {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(whole.ptr(), &overflow);
    if (overflow == 0) return value;
    const unsigned long long large = PyLong_AsUnsignedLongLong(whole.ptr());
    if (PyErr_Occurred() == nullptr) return large;
  }
  PyErr_Clear();
  return std::nullopt;
}

std::int64_t whole(const Given& given, const Scalar& number, DType dtype) {
  return static_cast<std::int64_t>(to_element(given.name, number, dtype, Overflow::refused).bits);
}

}  // namespace

void refuse_type(const Given& given, std::string_view expected) {
  refuse(StatusCode::invalid_argument, "{} is of type {}, expected {}", given.name,
         Py_TYPE(given.object.ptr())->tp_name, expected);
}

template <>
Scalar from_python(const Given& given) {
  if (!PyFloat_CheckExact(given.object.ptr()) && nb::isinstance<Tensor>(given.object) &&
      nb::cast<const Tensor&>(given.object).device() != Device()) {
    refuse(StatusCode::invalid_argument,
           "{} is a tensor on a GPU, expected a number; its item() waits for it", given.name);
  }
  if (const std::optional<Scalar> integer = as_integer(given.object)) return *integer;
  if (!PyFloat_Check(given.object.ptr()) && nb::hasattr(given.object, "requires_grad")) {
    helper("raglan._torch", "check_not_differentiated")(to_python(given.name), given.object);
  }
  const double real = PyFloat_AsDouble(given.object.ptr());
  if (real == -1 && PyErr_Occurred() != nullptr) {
    const bool is_huge = PyErr_ExceptionMatches(PyExc_OverflowError) != 0;
    PyErr_Clear();
    if (is_huge) refuse(StatusCode::invalid_argument, "{} is too large for any dtype", given.name);
    refuse_type(given, "a number");
  }
  return real;
}

template <>
bool from_python(const Given& given) {
  return whole(given, from_python<Scalar>(given), DType::boolean) != 0;
}

template <>
std::int64_t from_python(const Given& given) {
  if (PyLong_CheckExact(given.object.ptr())) {
    int overflow = 0;
    const long long value = PyLong_AsLongLongAndOverflow(given.object.ptr(), &overflow);
    if (overflow == 0) return value;
  }
  return whole(given, from_python<Scalar>(given), DType::int64);
}

/// Any 64 bits will do, given with or without a sign.
template <>
std::uint64_t from_python(const Given& given) {
  const Scalar number = from_python<Scalar>(given);
  return number.integer() != 0 ? number.integer() : whole(given, number, DType::int64);
}

template <>
double from_python(const Given& given) {
  return from_python<Scalar>(given).real();
}

template <>
std::vector<std::int64_t> from_python(const Given& given) {
  if (is_list(given.object)) return list_of<std::int64_t>(given, "");
  const nb::object packed = helper("raglan._arrays", "integers")(to_python(given.name), given.object);
  const std::span<const std::int64_t> values = *nb::cast<const Tensor&>(packed).values<std::int64_t>();
  return {values.begin(), values.end()};
}

template <>
std::string from_python(const Given& given) {
  if (!nb::isinstance<nb::str>(given.object)) refuse_type(given, "a string");
  Py_ssize_t size = 0;
  const char* const text = PyUnicode_AsUTF8AndSize(given.object.ptr(), &size);
  if (text == nullptr) throw nb::python_error();
  return {text, static_cast<std::size_t>(size)};
}

template <>
DType from_python(const Given& given) {
  const auto name_in = [&](nb::handle text) { return from_python<std::string>({given.name, text}); };
  const std::string name = nb::isinstance<nb::str>(given.object)
                               ? name_in(given.object)
                               : name_in(helper("raglan._types", "name_of_dtype")(given.object));
  if (const std::optional<DType> dtype = dtype_named(name)) return *dtype;
  refuse(StatusCode::invalid_dtype, "{} is {}, expected one of {}", given.name, in_quotes(name),
         dtypes_in_words());
}

int choice(const Given& given, std::initializer_list<std::pair<std::string_view, int>> choices) {
  const std::string word = from_python<std::string>(given);
  for (const auto& [known, value] : choices) {
    if (known == word) return value;
  }
  std::vector<std::string_view> words;
  for (const auto& entry : choices) words.push_back(entry.first);
  refuse(StatusCode::invalid_argument, "{} is {}, expected one of {}", given.name, in_quotes(word),
         listed(words));
}

template <>
NamedTensors from_python(const Given& given) {
  if (!nb::hasattr(given.object, "items")) refuse_type(given, "tensors by name");
  NamedTensors tensors;
  for (const nb::handle item : given.object.attr("items")()) {
    const std::string name =
        from_python<std::string>({format("a key of {}", given.name), nb::object(item[0])});
    tensors.emplace(
        name, from_python<Tensor>({format("{}[{}]", given.name, in_quotes(name)), nb::object(item[1])}));
  }
  return tensors;
}

template <>
RankTable from_python(const Given& given) {
  if (!nb::isinstance<RankTable>(given.object)) refuse_type(given, "a rank table, from lod_rank_table");
  return nb::cast<const RankTable&>(given.object);
}

std::shared_ptr<PyObject> hold(nb::handle object) {
  return {object.inc_ref().ptr(), [](PyObject* held) {
            if (!nb::is_alive()) return;
            const WithGil lock;
            hang_if_finalizing([held] { Py_DECREF(held); });
          }};
}

Helper helper(const char* module, const char* name) {
  const nb::object loaded =
      nb::steal(PyImport_GetModule(nb::str(module).ptr()));  // Much quicker than an import.
  return {(loaded ? loaded : nb::module_::import_(module)).attr(name)};
}

}  // namespace raglan::python
