#include "host/sequence_gather.h"

#include "kernels/locate_positions.h"
#include "runtime/core/columns.h"
#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/kernels/row_moves/gather_rows.h"
#include "runtime/kernels/row_moves/ragged_tasks.h"

namespace raglan::ops {
namespace {

std::string describe_bad_element(BadElement bad, std::int32_t /*detail*/) {
  return format("index[{}] is out of range for its sequence of x, which has {} row{s}", bad.position,
                -1 - bad.value);
}

}  // namespace

TensorSpec plan(const SequenceGatherArgs& args) {
  const auto& [x, index] = args;
  check_column("index", index);
  check_as_many_sequences("index", index.lod(), "x", x.lod());
  return {x.dtype(), checked_shape("the result's shape", with_rows(x.shape(), index.shape()[0]), x.dtype()),
          index.lod()};
}

void run(const Context& context, const SequenceGatherArgs& args, const Tensor& out) {
  const Rows index = Rows::of(args.index);
  const Tensor rows = TensorInternals::allocate_scratch(context, {DType::int32, Shape({index.count})});
  const std::span located = elements_of<const std::int32_t>(rows);
  const LodTable starts = LodTable::of_offsets(context, last_level(args.x.lod()));
  const auto locate = kernels::locate_positions(index.dtype);
  RaggedTasks(context, last_level(args.index.lod()))
      .run(threads_of(context), 0, index.count, grain_of(locate.task_bytes(), index.row_bytes()),
           [&](halide_buffer_t* offsets, std::int32_t begin, std::int32_t end) {
             run_kernel(context, locate,
                        {.offsets = offsets,
                         .begin = begin,
                         .end = end,
                         .index = index.column(),
                         .starts = Buffer(starts.span()),
                         .out = Buffer(located)});
           });
  const RangeCheck negative{"sequence_gather", std::numeric_limits<std::int32_t>::min(), -1,
                            StatusCode::out_of_range, describe_bad_element};
  const ErrorFlag error_flag = check_range(context, rows, negative);
  gather_rows(context, Rows::of(args.x), Rows::of(rows), Rows::of(out), {}, error_flag);
}

}  // namespace raglan::ops
