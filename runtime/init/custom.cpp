#include "runtime/core/device_call.h"
#include "runtime/init/kind.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan::init {
namespace {

void check(const void* value) {
  if (!static_cast<const Custom*>(value)->fill) {
    refuse(StatusCode::invalid_argument, "fill is empty, expected a function");
  }
}

/// The user's function fills a temporary tensor, so that the output is unchanged if it fails half-way.
Fill prepare(const void* value, const Request& request) {
  return [&custom = *static_cast<const Custom*>(value), request](const Context& context, const Tensor& out) {
    Tensor temporary = TensorInternals::allocate_scratch(context, {request.dtype, request.shape});
    guarded("custom", [&] {
      custom.fill(temporary, request.options, context).throw_if_error();
      use_input("what fill left", temporary, context);
      if (temporary.dtype() != request.dtype || temporary.shape() != request.shape) {
        refuse(StatusCode::invalid_shape, "fill left {} {}, expected {} {}", temporary.dtype(),
               temporary.shape(), request.dtype, request.shape);
      }
    }).throw_if_error();
    copy_elements(context, temporary, out);
  };
}

}  // namespace

constinit const Kind Custom::kind{.name = "custom",
                                  .min_rank = 0,
                                  .max_rank = max_rank,
                                  .floats_only = false,
                                  .reads_name = false,
                                  .check = check,
                                  .prepare = prepare};

}  // namespace raglan::init
