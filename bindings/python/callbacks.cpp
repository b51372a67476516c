#include "bindings/python/callbacks.h"

#include "bindings/python/module.h"

namespace raglan::python {
namespace {

/// This is never deleted. A static destructor would release Python objects after the interpreter has gone,
/// and a daemon thread may still be inside a callback at exit.
const Callbacks* registered = nullptr;

void register_callbacks(const nb::kwargs& arguments) {
  const auto pop = [&](const char* name) {
    if (!arguments.contains(name)) {
      throw nb::type_error(format("register_callbacks() needs the argument {}", name).c_str());
    }
    return arguments.attr("pop")(name);
  };
  Callbacks all{
      .error_type = pop("error_type"),
      .dtype_type = pop("dtype_type"),
      .output_types = pop("output_types"),
      .as_tensor = {pop("as_tensor")},
      .as_destination = {pop("as_destination")},
      .as_dtype = {pop("as_dtype")},
      .as_integers = {pop("as_integers")},
      .flatten_numbers = {pop("flatten_numbers")},
      .split_levels = {pop("split_levels")},
      .dtype_name = {pop("dtype_name")},
      .check_not_differentiated = {pop("check_not_differentiated")},
      .check_axis = {pop("check_axis")},
      .current_stream = {pop("current_stream")},
      .current_stream_object = {pop("current_stream_object")},
      .run_custom_fill = {pop("run_custom_fill")},
      .open_zip = {pop("open_zip")},
  };
  if (!arguments.empty()) {
    throw nb::type_error(
        format("register_callbacks() got unexpected arguments {}", nb::repr(arguments.keys()).c_str())
            .c_str());
  }
  registered = new Callbacks(std::move(all));
}

}  // namespace

const Callbacks& callbacks() {
  if (registered == nullptr) throw std::logic_error("raglan._core was used before raglan was fully imported");
  return *registered;
}

void add_callbacks(nb::module_& module) { module.def("register_callbacks", register_callbacks); }

}  // namespace raglan::python
