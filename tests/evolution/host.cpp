// The host code of "declarations.h". Only `choose` has a kernel; the others are loops over contiguous
// `float32` or `int32`.
#include <algorithm>
#include <cmath>

#include "host/choose.h"
#include "host/clip.h"
#include "host/count_runs.h"
#include "host/scale.h"
#include "kernels/choose.h"
#include "runtime/kernels/elementwise/elementwise.h"

namespace raglan::ops {

TensorSpec plan(const ClipArgs& args) { return args.x.spec(); }

void run(const Context& /*context*/, const ClipArgs& args, const Tensor& out) {
  const auto min = static_cast<float>(args.min.given.real());
  const auto max = static_cast<float>(args.max.given.real());
  std::ranges::transform(*args.x.values<float>(), static_cast<float*>(out.mutable_data()), [&](float x) {
    return std::isnan(x) && args.nan_to_min ? min : std::clamp(x, min, max);
  });
}

ScalePlan plan(const ScaleArgs& args) { return {args.x.spec(), args.x.spec(), args.x.spec()}; }

void run(const Context& /*context*/, const ScaleArgs& args, const Tensor& out, const Tensor* product,
         const Tensor* negated) {
  const auto scale = static_cast<float>(args.scale.given.real());
  const auto bias = static_cast<float>(args.bias.given.real());
  for (std::int64_t i = 0; const float x : *args.x.values<float>()) {
    const auto store = [&](const Tensor* to, float value) {
      if (to != nullptr) static_cast<float*>(to->mutable_data())[i] = value;
    };
    const float residual = args.residual ? (*args.residual->values<float>())[i] : 0;
    store(&out, (args.bias_after_scale ? x * scale + bias : (x + bias) * scale) + residual);
    store(product, x * scale);
    store(negated, -x);
    ++i;
  }
}

ChoosePlan plan(const ChooseArgs& args) {
  return {{DType::float32, args.x.shape()}, {DType::int32, args.x.shape()}};
}

void run(const Context& context, const ChooseArgs& args, const Tensor& out, const Tensor& is_positive) {
  map_elements(context, kernels::choose(out.dtype()),
               {.inputs = {args.x, BroadcastOperand::at_end(args.y, out.rank()),
                           BroadcastOperand::at_end(args.mask, out.rank())},
                .outputs = {out, is_positive}});
}

CountRunsPlan plan(const Context& /*context*/, const CountRunsArgs& args) {
  std::vector<std::int32_t> values;
  std::vector<std::int32_t> counts;
  for (const std::int32_t value : *args.x.values<std::int32_t>()) {
    if (values.empty() || values.back() != value) {
      values.push_back(value);
      counts.push_back(0);
    }
    ++counts.back();
  }
  const TensorSpec spec{DType::int32, Shape({std::ssize(values)})};
  return {.out = spec, .counts = spec, .write = [=](const Tensor& out, const Tensor& out_counts) {
            std::ranges::copy(values, static_cast<std::int32_t*>(out.mutable_data()));
            std::ranges::copy(counts, static_cast<std::int32_t*>(out_counts.mutable_data()));
          }};
}

}  // namespace raglan::ops
