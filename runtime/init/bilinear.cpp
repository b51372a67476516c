#include "kernels/bilinear.h"

#include <cmath>

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/launch.h"
#include "runtime/init/kind.h"
#include "runtime/kernels/copy/copy.h"

namespace raglan::init {
namespace {

/// A triangular function, which is 1 at `centre` and falls to 0 at a distance of `radius`.
struct Tent {
  double centre, radius;
};

Tent tent_over(std::int64_t size, bool mxnet_compatible) {
  const double radius = std::ceil(static_cast<double>(size) / 2);
  return {mxnet_compatible ? radius - (1 + std::fmod(radius, 2)) / 2 : static_cast<double>(size - 1) / 2,
          radius};
}

void multiply_tents(const Context& context, Tent across, Tent down, Rows plane) {
  const auto kernel = kernels::bilinear(plane.dtype);
  for_each_task(context, plane, grain_of(kernel.task_bytes(), plane.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  run_kernel(context, kernel,
                             {.x_centre = across.centre,
                              .x_radius = across.radius,
                              .y_centre = down.centre - static_cast<double>(begin),
                              .y_radius = down.radius,
                              .out = plane.slice(begin, end).buffer()});
                });
}

Fill prepare(const Bilinear& bilinear, const Request& request) {
  const std::int64_t height = request.shape[2];
  const std::int64_t width = request.shape[3];
  if (std::max(height, width) > max_extent) {
    refuse(StatusCode::too_large, "shape is {}, but a side's limit is {}", request.shape, max_extent);
  }
  const Tent across = tent_over(width, bilinear.mxnet_compatible);
  const Tent down = bilinear.mxnet_compatible ? across : tent_over(height, false);

  return [=](const Context& context, const Tensor& out) {
    const Rows plane{TensorInternals::bytes(out), out.dtype(), height, width};
    multiply_tents(context, across, down, plane);
    const Rows planes{plane.data, out.dtype(), out.shape()[0] * out.shape()[1], height * width};
    copy_elements(context, planes.slice(0, 1).tensor(), planes.from(1).tensor());
  };
}

}  // namespace

constinit const Kind Bilinear::kind = kind_of<Bilinear, prepare>();

}  // namespace raglan::init
