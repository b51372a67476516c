#include <raglan/c/precision.h>
#include <raglan/precision.h>

#include "bindings/c/arguments.h"

using namespace raglan;

const raglan_precision* raglan_precision_bfloat16() {
  return reinterpret_cast<const raglan_precision*>(&Precision::bfloat16);
}

const raglan_precision* raglan_precision_int8() {
  return reinterpret_cast<const raglan_precision*>(&Precision::int8);
}

raglan_status raglan_precision_named(const raglan_precision** out, const char* name) {
  return c::call("Precision", [&] {
    if (out == nullptr || name == nullptr) {
      refuse(StatusCode::invalid_argument, "{} is NULL", out == nullptr ? "out" : "name");
    }
    const Result<Precision> found = Precision::named(name);
    if (!found) return found.status();
    *out = *found == Precision::int8       ? RAGLAN_PRECISION_INT8
           : *found == Precision::bfloat16 ? RAGLAN_PRECISION_BFLOAT16
                                           : nullptr;
    return Status();
  });
}
