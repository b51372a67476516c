// Reductions over a whole tensor whose results stay on the GPU, so that the host does not wait for them.
#include "generators/kernels/flat_reduce/constants.h"
#include "kernels/first_in_range.h"
#include "kernels/norm_factor.h"
#include "kernels/report_first_bad_index.h"
#include "kernels/rescale.h"
#include "kernels/squares_of_blocks.h"
#include "runtime/core/element.h"
#include "runtime/core/memory.h"
#include "runtime/device/current_call.h"
#include "runtime/device/launcher.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/kernels/flat_reduce/norm.h"

namespace raglan::gpu {
namespace {

std::int64_t blocks_in(std::int64_t elements) { return ceil_div(elements, flat_block_elements); }

/// Calls `visit(elements, position, first_block, end_block)` for each chunk of a contiguous tensor.
void for_each_flat_chunk(const Tensor& x, const auto& visit) {
  const Rows all{TensorInternals::bytes(x), x.dtype(), x.elements(), 1};
  for_each_chunk(all, [&](std::int64_t begin, std::int64_t end) {
    visit(Buffer(all.row(begin), all.element_size(), end - begin), begin, blocks_in(begin), blocks_in(end));
  });
}

}  // namespace

ErrorFlag check_range(const Context& context, const Tensor& contiguous, const RangeCheck& check) {
  const Launcher launch(context);
  const auto flag = std::make_shared<const Scratch<std::int32_t>>(context, 1);
  const Scratch<std::int64_t> positions(context, blocks_in(contiguous.elements()));
  const Scratch<std::int64_t> values(context, blocks_in(contiguous.elements()));
  for_each_flat_chunk(contiguous,
                      [&](halide_buffer_t* x, std::int64_t position, std::int64_t first, std::int64_t end) {
                        launch(kernels::first_in_range(contiguous.dtype()),
                               {.x = x,
                                .position = position,
                                .first = static_cast<std::uint64_t>(check.first),
                                .span = static_cast<std::uint64_t>(check.last) - check.first,
                                .positions = Buffer(subrange(positions.span(), first, end)),
                                .values = Buffer(subrange(values.span(), first, end))});
                      });
  depend_on_own_check(Queue::of(context).checks.add(check, [&](BadElement* outcome) {
    launch(kernels::report_first_bad_index(), {.positions = Buffer(positions.span()),
                                               .values = Buffer(values.span()),
                                               .error_flag = Buffer(flag->span()),
                                               .position = Buffer(std::span(&outcome->position, 1)),
                                               .value = Buffer(std::span(&outcome->value, 1))});
  }));
  return {flag, flag->data()};
}

void clip_by_norm(const Context& context, const Tensor& x, double max_norm, const Tensor& out) {
  if (x.elements() == 0) return;
  const Launcher launch(context);
  const std::int64_t blocks = blocks_in(x.elements());
  const Scratch<double> sums(context, 3 * blocks);
  const auto sums_at = [&](int scale, std::int64_t first, std::int64_t end) {
    return Buffer(subrange(sums.span().subspan(scale * blocks), first, end));
  };
  const Tensor factor = TensorInternals::allocate_scratch(context, {compute_dtype(x.dtype())});

  for_each_flat_chunk(
      x, [&](halide_buffer_t* chunk, std::int64_t /*position*/, std::int64_t first, std::int64_t end) {
        launch(kernels::squares_of_blocks(x.dtype()), {.x = chunk,
                                                       .plain = sums_at(0, first, end),
                                                       .shrunk = sums_at(1, first, end),
                                                       .grown = sums_at(2, first, end)});
      });
  launch(kernels::norm_factor(factor.dtype()), {.plain = sums_at(0, 0, blocks),
                                                .shrunk = sums_at(1, 0, blocks),
                                                .grown = sums_at(2, 0, blocks),
                                                .max_norm = max_norm,
                                                .out = Buffer(factor.data(), size_of(factor.dtype()), 1)});
  gpu::map_elements(context, kernels::rescale(x.dtype()), {.inputs = {x, factor}, .outputs = {out}});
}

}  // namespace raglan::gpu
