#include "host/gather.h"

#include "kernels/gather_planes.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/ops/common/along_axis.h"

namespace raglan::ops {
namespace {

std::string describe_bad_element(BadElement bad, std::int32_t size) {
  return format("index holds {} at position {}, but x has size {} along that axis", bad.value, bad.position,
                size);
}

}  // namespace

TensorSpec plan(const GatherArgs& args) {
  const auto& [x, index, given_axis] = args;
  const int axis = checked_axis("axis", given_axis, x.rank());
  check_negative_axis_is_dense(x, given_axis, "sequence_gather");
  Shape shape = x.shape();
  shape[axis] = index.shape()[0];
  return {x.dtype(), checked_shape("the result's shape", shape, x.dtype()),
          axis == 0 ? index.lod() : x.lod()};
}

void run(const Context& context, const GatherArgs& args, const Tensor& out) {
  const AlongAxis along(args.x, args.axis);
  const ErrorFlag error_flag =
      check_range(context, args.index, RangeCheck::outside("gather", along.size, describe_bad_element));
  const Rows index = Rows::of(args.index);
  const auto rows_of = [&](const Tensor& tensor, std::int64_t count) {
    return Rows{TensorInternals::bytes(tensor), tensor.dtype(), along.outer * count, along.inner};
  };
  const Rows from = rows_of(args.x, along.size);
  const Rows to = rows_of(out, index.count);
  if (along.outer == 1) {
    gather_rows(context, from, index, to, {}, error_flag);
    return;
  }
  const auto kernel = kernels::gather_planes(to.element_size(), index.dtype);
  const Rows planes{to.data, to.dtype, along.outer, index.count * to.width};
  for_each_task(context, planes, grain_of(kernel.task_bytes(), 2 * planes.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  const auto planes_of = [&](Rows rows, std::int64_t each) -> Buffer {
                    return {rows.row(begin * each),
                            rows.element_size(),
                            {rows.width, 1},
                            {each, rows.width},
                            {end - begin, each * rows.width}};
                  };
                  run_kernel(context, kernel,
                             {.x = planes_of(from, along.size),
                              .indices = index.column(),
                              .absent = -1,
                              .filler = 0,
                              .out = planes_of(to, index.count)},
                             error_flag);
                });
}

}  // namespace raglan::ops
