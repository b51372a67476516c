// Plain loops that work along the middle axis of a tensor with three dimensions.
#include <numeric>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

void fold_along(const float* x, float* out, Extents sizes, auto op) {
  const auto [outer, middle, inner] = sizes;
  for (Size i = 0; i < outer; ++i, x += middle * inner, out += inner) {
    if (inner == 1) {
      *out = std::reduce(x + 1, x + middle, *x, op);
    } else {
      fold_rows(x, middle, inner, out, op);
    }
  }
}

void sum_along(const float* x, float* out, Extents sizes) { fold_along(x, out, sizes, std::plus()); }

void max_along(const float* x, float* out, Extents sizes) { fold_along(x, out, sizes, larger); }

void mean_along(const float* x, float* out, Extents sizes) {
  sum_along(x, out, sizes);
  std::transform(out, out + sizes.outer * sizes.inner, out,
                 [&](float sum) { return sum / static_cast<float>(sizes.middle); });
}

void arg_max_along(const float* x, Size* out, Extents sizes) {
  const auto [outer, middle, inner] = sizes;
  for (Size i = 0; i < outer; ++i, x += middle * inner) {
    for (Size k = 0; k < inner; ++k) {
      Size best = 0;
      for (Size j = 1; j < middle; ++j) best = x[j * inner + k] > x[best * inner + k] ? j : best;
      *out++ = best;
    }
  }
}

void gather_along(const float* x, Indices index, float* out, Extents sizes) {
  for (Size i = 0; i < sizes.outer; ++i, x += sizes.middle * sizes.inner) {
    for (const Size j : index) {
      for (Size k = 0; k < sizes.inner; ++k) *out++ = x[j * sizes.inner + k];
    }
  }
}

void concat_along(const float* x, const float* y, float* out, Extents sizes) {
  const Size each = sizes.middle * sizes.inner;
  for (Size i = 0; i < sizes.outer; ++i) {
    out = std::copy_n(y + i * each, each, std::copy_n(x + i * each, each, out));
  }
}

Extents extents_of(const Tensor& x) { return {x.shape()[0], x.shape()[1], x.shape()[2]}; }

auto reduction(void (*reduce)(const float*, float*, Extents)) {
  return [=](const Call& call) -> Baseline {
    const Tensor x = input(call);
    return {.limit = Limit::read, .inputs = {x}, .loop = [=](float* out) {
              reduce(floats(x), out, extents_of(x));
            }};
  };
}

Baseline arg_max_baseline(const Call& call) {
  const Tensor x = input(call);
  return {.limit = Limit::read, .inputs = {x}, .id_loop = [=](Size* out) {
            arg_max_along(floats(x), out, extents_of(x));
          }};
}

Baseline gather_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor index = input(call, "index");
  return {.inputs = {x},
          .loop = [=](float* out) { gather_along(floats(x), ids_in(index), out, extents_of(x)); }};
}

Baseline concat_baseline(const Call& call) {
  const TensorList xs = call.input<TensorList>("xs");
  return {.loop = [=](float* out) { concat_along(floats(xs[0]), floats(xs[1]), out, extents_of(xs[0])); }};
}

}  // namespace

Baselines axis_baselines() {
  return {{"reduce_sum", reduction(sum_along)}, {"reduce_mean", reduction(mean_along)},
          {"reduce_max", reduction(max_along)}, {"arg_max", arg_max_baseline},
          {"gather", gather_baseline},          {"concat", concat_baseline}};
}

}  // namespace raglan::bench::plain
