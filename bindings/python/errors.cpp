#include "bindings/python/errors.h"

#include "bindings/python/callbacks.h"
#include "runtime/core/wording.h"

namespace raglan::python {
namespace {

std::optional<nb::python_error>& callback_error() {
  thread_local std::optional<nb::python_error> error;
  return error;
}

}  // namespace

void raise_failure(const Status& status) {
  if (auto raised = std::exchange(callback_error(), std::nullopt)) {
    raised->restore();
  } else {
    set_error(status);
  }
  throw nb::python_error();
}

void store_callback_error(nb::python_error error) { callback_error().emplace(std::move(error)); }

void set_error(const Status& status) noexcept try {
  const nb::handle type = callbacks().error_type;
  PyErr_SetObject(
      type.ptr(),
      call_python(type, to_python(printable(status.message())), to_python(name_of(status.code()))).ptr());
} catch (nb::python_error& error) {
  error.restore();
} catch (...) {
  PyErr_NoMemory();
}

}  // namespace raglan::python
