#include "host/top_k.h"

#include "runtime/kernels/copy/contiguous.h"
#include "runtime/kernels/sort/sort.h"
#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {
namespace {

/// A view of `tensor` with `axis` and the last dimension swapped.
Tensor with_axis_last(const Tensor& tensor, int axis) {
  Shape shape = tensor.shape();
  Strides strides = TensorInternals::strides(tensor);
  std::swap(shape[axis], shape[tensor.rank() - 1]);
  std::swap(strides[axis], strides[tensor.rank() - 1]);
  return TensorInternals::view(tensor, {tensor.dtype(), shape}, strides);
}

}  // namespace

TopKPlan plan(const TopKArgs& args) {
  const Tensor& x = args.x;
  const int axis = checked_axis("axis", args.axis, x.rank());
  check_negative_axis_is_dense(x, args.axis, "sequence_top_k");
  Shape shape = x.shape();
  shape[axis] = std::min(shape[axis], args.k);
  const Lod lod = axis == 0 ? Lod() : x.lod();
  return {.out = {x.dtype(), shape, lod}, .index = {DType::int64, shape, lod}};
}

void run(const Context& context, const TopKArgs& args, const Tensor& out, const Tensor& index) {
  if (out.elements() == 0) return;
  const int axis = checked_axis("axis", args.axis, args.x.rank());
  const std::array views{with_axis_last(args.x, axis), with_axis_last(out, axis),
                         with_axis_last(index, axis)};
  const ContiguousInput x(context, views[0]);
  const auto contiguous_for = [&](const Tensor& view) {
    return view.is_contiguous() ? view : TensorInternals::allocate_scratch(context, view.spec());
  };
  const Tensor values = contiguous_for(views[1]);
  const Tensor positions = contiguous_for(views[2]);

  const AlongAxis along(*x.get(), -1);
  const std::int64_t k = out.shape()[axis];
  std::shared_ptr<const LodLevel> kept;
  const auto sort_range = [&](const Context& own, std::int64_t first, const LodLevel& lines) {
    if (!kept) kept = uniform_level(context, lines.entries(), k);
    const auto part_of = [&](const Tensor* tensor, std::int64_t length) {
      return Rows{TensorInternals::bytes(*tensor), tensor->dtype(), tensor->elements(), 1}.slice(
          first * length, (first + lines.entries()) * length);
    };
    SegmentSort{part_of(x.get(), along.size), lines, args.largest, *kept, part_of(&values, k),
                part_of(&positions, k)}
        .run(own);
  };
  along.for_each_range(context, std::cref(sort_range));
  if (views[1].is_contiguous()) return;
  copy_elements(context, values, views[1]);
  copy_elements(context, positions, views[2]);
}

}  // namespace raglan::ops
