#include "runtime/init/draws.h"

#include <cmath>
#include <limits>

#include "generators/kernels/random/constants.h"
#include "kernels/draw.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/element.h"
#include "runtime/kernels/random/draw_groups.h"

namespace raglan::init {
namespace {

constexpr double largest = std::numeric_limits<double>::max();

/// The largest value of the dtype that is at most `bound`.
double stored_at_most(DType dtype, double bound) {
  std::uint64_t bits = to_element("", bound, dtype, Overflow::infinite).bits;
  const double nearest = read_element(&bits, dtype).real();
  if (nearest <= bound) return nearest;
  // Adjacent floats have adjacent bit patterns, so this steps down to the next lower value.
  std::signbit(nearest) ? ++bits : --bits;
  return read_element(&bits, dtype).real();
}

Fill draws(Distribution distribution, std::string_view name, double scale, StoredRange range,
           const Request& request) {
  if (scale == 0) return fill_with(name, 0, request.dtype);
  to_element(name, scale, request.dtype, Overflow::refused);
  return [=, seed = request.options.seed](const Context& context, const Tensor& out) {
    if (is_gpu(context)) {
      gpu::draw(context, distribution, seed, scale, range, out);
      return;
    }
    constexpr std::int64_t max_groups = 1 << 20;
    const auto kernel = kernels::draw(distribution, out.dtype());
    for_each_draw(context, out, kernel.task_bytes(), max_groups, [&](std::uint64_t first_group, Rows groups) {
      kernel({.seed = seed,
              .first_group = first_group,
              .scale = scale,
              .low = range.low,
              .high = range.high,
              .out = groups.buffer()});
    });
  };
}

Fill prepare(const Uniform& uniform, const Request& request) {
  return uniform_draws("scale", uniform.scale, request);
}
Fill prepare(const Normal& normal, const Request& request) {
  return normal_draws("sigma", normal.sigma, request);
}

Fill prepare(const Xavier& xavier, const Request& request) {
  if (request.shape.elements() == 0) return fill_with("", 0, request.dtype);
  const auto elements = static_cast<double>(request.shape.elements());
  const double in = elements / static_cast<double>(request.shape[0]);
  const double out = elements / static_cast<double>(request.shape[1]);
  const double fan = xavier.factor_type == FactorType::in    ? in
                     : xavier.factor_type == FactorType::out ? out
                                                             : (in + out) / 2;
  return (xavier.rnd_type == RndType::uniform ? uniform_draws : normal_draws)(
      "sqrt(magnitude / fan)", std::sqrt(xavier.magnitude / fan), request);
}

Fill prepare(const MsraPrelu& he, const Request& request) {
  return prepare(Xavier{RndType::gaussian, he.factor_type, 2 / (1 + he.slope * he.slope)}, request);
}

}  // namespace

StoredRange::StoredRange(DType dtype, double least, double most)
    : low(-stored_at_most(dtype, -std::max(least, -largest))),
      high(stored_at_most(dtype, std::min(most, largest))) {}

Fill uniform_draws(std::string_view name, double scale, const Request& request) {
  return draws(Distribution::uniform, name, scale, {request.dtype, -scale, std::nextafter(scale, 0)},
               request);
}

Fill normal_draws(std::string_view name, double sigma, const Request& request) {
  return draws(Distribution::normal, name, sigma, {request.dtype, -largest, largest}, request);
}

constinit const Kind Uniform::kind = kind_of<Uniform, prepare>();
constinit const Kind Normal::kind = kind_of<Normal, prepare>();
constinit const Kind Xavier::kind = kind_of<Xavier, prepare>();
constinit const Kind MsraPrelu::kind = kind_of<MsraPrelu, prepare>();

}  // namespace raglan::init
