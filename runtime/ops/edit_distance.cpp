#include "host/edit_distance.h"

#include "kernels/add_edit_steps.h"
#include "kernels/sweep_edit_table.h"
#include "runtime/core/columns.h"
#include "runtime/dispatch/launch.h"

namespace raglan::ops {

TensorSpec plan(const EditDistanceArgs& args) {
  check_column("x", args.x);
  check_column("y", args.y);
  check_as_many_sequences("y", args.y.lod(), "x", args.x.lod());
  return {DType::float32, Shape({args.x.lod().sequences(), 1})};
}

void run(const Context& context, const EditDistanceArgs& args, const Tensor& out) {
  const Rows x = Rows::of(args.x);
  const Rows y = Rows::of(args.y);
  const Rows distances = Rows::of(out);
  if (distances.empty()) return;
  const LodTable x_offsets = LodTable::of_offsets(context, last_level(args.x.lod()));
  const LodTable y_offsets = LodTable::of_offsets(context, last_level(args.y.lod()));
  const std::int64_t columns = std::max<std::int64_t>(x.count, 1);
  const Scratch<std::uint32_t> words(context, 2 * columns);
  const Scratch<std::int32_t> steps(context, columns);
  const auto sweep = kernels::sweep_edit_table(x.dtype);
  const auto add = kernels::add_edit_steps();

  // An average pair reads its ids of `x` once for every 32 ids of `y`.
  const std::int64_t bytes_each =
      (x.count / distances.count + 1) * (y.count / distances.count / 32 + 1) * x.row_bytes();
  for_each_task(context, distances, grain_of(sweep.task_bytes(), bytes_each),
                [&](std::int64_t first, std::int64_t last, int /*worker*/) {
                  const auto of_pairs = [&](const LodTable& offsets) {
                    return Buffer(subrange(offsets.span(), first, last + 1));
                  };
                  if (!x.empty() && !y.empty()) {
                    run_kernel(context, sweep,
                               {.x = x.column(),
                                .y = y.column(),
                                .x_offsets = of_pairs(x_offsets),
                                .y_offsets = of_pairs(y_offsets),
                                .rises = Buffer(words.span().first(columns)),
                                .falls = Buffer(words.span().last(columns)),
                                .steps = Buffer(steps.span())});
                  }
                  run_kernel(context, add,
                             {.steps = Buffer(steps.span()),
                              .x_offsets = of_pairs(x_offsets),
                              .y_offsets = of_pairs(y_offsets),
                              .normalized = args.normalized,
                              .out = distances.slice(first, last).column()});
                });
}

}  // namespace raglan::ops
