#include "host/sequence_mask.h"

#include <algorithm>

#include "kernels/sequence_mask.h"
#include "runtime/core/columns.h"
#include "runtime/dispatch/launch.h"

namespace raglan::ops {
namespace {

/// Visits the elements of `x` in row-major order. `axis` and `offset`, which is in elements, are for the
/// recursion.
void for_each_length(const Tensor& x, const auto& visit, int axis = 0, std::int64_t offset = 0) {
  const HostColumn elements(TensorInternals::bytes(x), x.dtype(), 1);
  if (x.rank() == 0) visit(elements[0]);
  if (x.rank() == 0 || x.elements() == 0) return;
  const std::int64_t count = x.shape()[axis];
  const std::int64_t stride = x.strides()[axis];
  if (axis + 1 == x.rank()) {
    for (std::int64_t i = 0; i < count; ++i) visit(elements[offset + i * stride]);
  } else {
    for (std::int64_t i = 0; i < count; ++i) for_each_length(x, visit, axis + 1, offset + i * stride);
  }
}

}  // namespace

TensorSpec plan(const SequenceMaskArgs& args) {
  const Tensor& x = args.x;
  check_table_fits("the lengths in x", static_cast<double>(x.elements()), sizeof(std::int32_t));
  std::int64_t position = 0;
  std::int64_t longest = 0;
  for_each_length(x, [&](std::int64_t length) {
    if (length < 0) {
      refuse(StatusCode::out_of_range, "x holds {} at position {}, expected 0 or more", length, position);
    }
    longest = std::max(longest, length);
    ++position;
  });
  Strides sizes{};
  *std::ranges::copy(x.shape(), sizes.begin()).out = args.maxlen < 0 ? longest : args.maxlen;
  return {args.dtype, checked_shape("the result's shape", std::span(sizes).first(x.rank() + 1), args.dtype)};
}

void run(const Context& context, const SequenceMaskArgs& args, const Tensor& out) {
  const Rows mask{TensorInternals::bytes(out), out.dtype(), args.x.elements(), out.shape()[out.rank() - 1]};
  if (mask.empty()) return;
  const Scratch<std::int32_t> on_host(ContextInternals::host_of(context), mask.count);
  std::int32_t* next = on_host.data();
  for_each_length(args.x, [&](std::int64_t length) {
    *next++ = static_cast<std::int32_t>(std::min(length, mask.width));
  });

  const Uploaded<std::int32_t> lengths(context, on_host.span());
  const auto kernel = kernels::sequence_mask(mask.element_size());
  const std::uint64_t one = to_element("", 1, mask.dtype, Overflow::refused).bits;
  for_each_task(context, mask, grain_of(kernel.task_bytes(), mask.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  run_kernel(context, kernel,
                             {.lengths = Buffer(subrange(lengths.span(), begin, end)),
                              .one = one,
                              .out = mask.slice(begin, end).buffer()});
                });
}

}  // namespace raglan::ops
