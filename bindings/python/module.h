// Each `add_` function defines one part of the extension module `raglan._core`.
#pragma once

#include <raglan/print.h>

#include <sstream>

#include "bindings/python/convert.h"

namespace raglan::python {

void add_callbacks(nb::module_& module);
/// This also imports NumPy's C API.
void add_arrays(nb::module_& module);
void add_capsules(nb::module_& module);
void add_devices(nb::module_& module);
void add_borrowed_threads(nb::module_& module);
void add_tensor(nb::module_& module);
void add_lod(nb::module_& module);
void add_rank_table(nb::module_& module);
void add_initializers(nb::module_& module);
void add_files(nb::module_& module);
void add_layers(nb::module_& module);
void add_encoder(nb::module_& module);
void add_tokenizer(nb::module_& module);
void add_operators(nb::module_& module);
void add_gradients(nb::module_& module);

/// Defines a class whose `__module__` is `raglan`, so that its pickles do not name a private module.
template <class T>
nb::class_<T> public_class(nb::module_& module, const char* name, const char* doc) {
  nb::class_<T> type(module, name, doc, nb::is_weak_referenceable(), nb::is_final());
  type.attr("__module__") = "raglan";
  return type;
}

}  // namespace raglan::python
