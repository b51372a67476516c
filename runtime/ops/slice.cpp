#include "host/slice.h"

#include <algorithm>

namespace raglan::ops {
namespace {

struct Range {
  explicit Range(const SliceArgs& args) : axis(checked_axis("axis", args.axis, args.x.rank())) {
    const std::int64_t size = args.x.shape()[axis];
    const auto place = [size](std::int64_t bound) {
      return std::clamp<std::int64_t>(bound < 0 ? bound + size : bound, 0, size);
    };
    start = place(args.start);
    const std::int64_t span = place(args.end.value_or(size)) - start;
    count = span > 0 ? (span - 1) / args.step + 1 : 0;
  }

  int axis;
  std::int64_t start, count;
};

}  // namespace

TensorSpec plan(const SliceArgs& args) {
  const Range range(args);
  check_negative_axis_is_dense(args.x, args.axis, "sequence_slice");
  TensorSpec out = args.x.spec();
  out.shape[range.axis] = range.count;
  if (range.axis == 0) out.lod = Lod();
  return out;
}

Tensor derive(const Context& /*context*/, const SliceArgs& args, const TensorSpec& out) {
  const Range range(args);
  Strides strides = TensorInternals::strides(args.x);
  const std::int64_t offset = range.start * strides[range.axis];
  if (range.count > 1) strides[range.axis] *= args.step;
  return TensorInternals::view(args.x, out, strides, offset);
}

}  // namespace raglan::ops
