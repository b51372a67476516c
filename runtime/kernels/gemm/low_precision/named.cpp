// This has a file of its own, because it refers to every precision.
#include <raglan/precision.h>

#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan {

Result<Precision> Precision::named(std::string_view name) noexcept {
  return guarded("Precision", [&] {
    for (const Precision precision : {float32, bfloat16, int8}) {
      if (precision.name() == name) return precision;
    }
    refuse(StatusCode::invalid_argument, "precision is {}, expected float32, bfloat16 or int8",
           in_quotes(name));
  });
}

}  // namespace raglan
