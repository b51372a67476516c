// The Python functions and classes that the extension calls. `raglan/_callbacks.py` registers them once, when
// the package is imported, and `_core.pyi` declares their Python types.
#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// Calls a Python function. Python code may release the GIL and take it again, so the call goes through
/// `hang_if_finalizing`.
nb::object call_python(nb::handle function, auto&&... arguments) {
  return hang_if_finalizing([&] { return function(std::forward<decltype(arguments)>(arguments)...); });
}

/// A Python function with a C++ signature. The caller must hold the GIL.
template <class Signature>
struct Callback;

template <class Return, class... Parameters>
struct Callback<Return(Parameters...)> {
  nb::object function;

  Return operator()(Parameters... arguments) const {
    if constexpr (std::is_void_v<Return> || std::is_same_v<Return, nb::object>) {
      return static_cast<Return>(call_python(function, as_argument(arguments)...));
    } else {
      return nb::cast<Return>(call_python(function, as_argument(arguments)...));
    }
  }

 private:
  static nb::object as_argument(std::string_view text) { return to_python(text); }
  static nb::object as_argument(DType dtype) { return to_python(name_of(dtype)); }
  static nb::object as_argument(std::optional<DType> dtype) {
    return dtype ? as_argument(*dtype) : nb::none();
  }
  /// nanobind converts handles and numbers itself.
  static auto as_argument(auto value) { return value; }
};

/// Each `name` is the name of an argument, for error messages.
struct Callbacks {
  nb::object error_type;    ///< `raglan.Error`.
  nb::object dtype_type;    ///< `raglan.DType`.
  nb::object output_types;  ///< A dict of the named tuples that operators return, by class name.

  Callback<Tensor(std::string_view name, nb::handle value, std::optional<DType> numbers_dtype)> as_tensor;
  Callback<Tensor(std::string_view name, nb::handle value)> as_destination;
  Callback<Tensor(std::string_view name, nb::handle value, DType dtype)> as_dtype;
  Callback<Tensor(std::string_view name, nb::handle value)> as_integers;
  Callback<nb::object(std::string_view name, nb::handle value)> flatten_numbers;
  Callback<nb::object(nb::handle value)> split_levels;
  Callback<nb::object(nb::handle dtype)> dtype_name;
  Callback<void(std::string_view name, nb::handle value)> check_not_differentiated;
  Callback<void(std::string_view name, nb::handle value, nb::handle axis)> check_axis;

  Callback<std::uintptr_t(int device_index)> current_stream;
  Callback<nb::object(int device_index)> current_stream_object;

  Callback<void(nb::handle function, nb::handle tensor, std::uint64_t seed, nb::handle name)> run_custom_fill;
  Callback<nb::object(std::uint64_t size, nb::handle read_at)> open_zip;
};

/// Returns the registered callbacks. The caller must hold the GIL.
const Callbacks& callbacks();

}  // namespace raglan::python
