#include "runtime/kernels/flat_reduce/check_range.h"

#include <atomic>
#include <optional>

#include "generators/kernels/flat_reduce/constants.h"
#include "kernels/count_in_range.h"
#include "runtime/core/context_internals.h"
#include "runtime/core/element.h"
#include "runtime/core/refuse.h"
#include "runtime/kernels/copy/contiguous.h"

namespace raglan {
namespace {

std::optional<BadElement> find_in_range(const Context& context, const Tensor& integers, std::int64_t first,
                                        std::int64_t last) {
  const auto* data = static_cast<const std::byte*>(integers.data());
  const int size = size_of(integers.dtype());
  const auto kernel = kernels::count_in_range(integers.dtype());
  const auto any_in = [&](std::int64_t begin, std::int64_t count) {
    std::int32_t found = 0;
    kernel({.x = Buffer(data + begin * size, size, count),
            .first = static_cast<std::uint64_t>(first),
            .span = static_cast<std::uint64_t>(last) - first,
            .out = Buffer::scalar(found)});
    return found != 0;
  };

  std::atomic<bool> any = false;
  Threads(context).split(integers.elements(), grain_of(kernel.task_bytes(), size),
                         [&](std::int64_t begin, std::int64_t end, int) {
                           for (; begin < end && !any; begin += flat_block_elements) {
                             if (any_in(begin, std::min<std::int64_t>(flat_block_elements, end - begin))) {
                               any = true;
                             }
                           }
                         });
  if (!any) return std::nullopt;

  // Find the first bad element. Speed does not matter here, because the call is about to be refused.
  std::int64_t position = 0;
  for (const std::int64_t step : {flat_block_elements, 1}) {
    while (!any_in(position, std::min(step, integers.elements() - position))) position += step;
  }
  return BadElement{position, read_element(data + position * size, integers.dtype()).integer()};
}

}  // namespace

ErrorFlag check_range(const Context& context, const Tensor& integers, const RangeCheck& check) {
  if (integers.elements() == 0) return {};
  const ContiguousInput contiguous(context, integers);
  if (is_gpu(context)) return gpu::check_range(context, *contiguous.get(), check);
  if (const auto found = find_in_range(context, *contiguous.get(), check.first, check.last)) {
    refuse(check.code, "{}", check.describe(*found, check.detail));
  }
  return {};
}

}  // namespace raglan
