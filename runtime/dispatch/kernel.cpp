#include "runtime/dispatch/kernel.h"

#include "runtime/core/refuse.h"

namespace raglan {

void refuse_old_cpu() { refuse(StatusCode::unsupported, "this build has no kernels that this CPU can run"); }

void refuse_missing_variant(const char* kernel) {
  refuse(StatusCode::internal, "the kernel {} was not built for these arguments", kernel);
}

}  // namespace raglan
