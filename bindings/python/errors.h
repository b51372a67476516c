// Raises the library's errors as Python exceptions.
#pragma once

#include "bindings/python/convert.h"

namespace raglan::python {

/// Sets Python's error indicator to a `raglan.Error` with the message and the code of `status`.
void set_error(const Status& status) noexcept;

/// Stores an exception that Python code raised while the library was calling it. The library can only return
/// a status, so this thread's next `raise_failure` raises the stored exception in its place.
void store_callback_error(nb::python_error error);

/// Raises the exception that `store_callback_error` stored, if there is one, and otherwise `raglan.Error`.
[[noreturn]] void raise_failure(const Status& status);

}  // namespace raglan::python
