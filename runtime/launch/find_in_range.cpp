#include "runtime/launch/find_in_range.h"

#include <atomic>

#include "kernels/count_in_range.h"
#include "runtime/core/element.h"
#include "runtime/launch/constants.h"
#include "runtime/launch/packed.h"

namespace raglan {

std::optional<Found> find_in_range(const Context& context, const Tensor& integers, std::int64_t first,
                                   std::int64_t last) {
  const PackedInput packed(context, integers);
  const auto* data = static_cast<const std::byte*>(packed.get()->data());
  const int size = size_of(integers.dtype());
  const auto kernel = kernels::count_in_range(integers.dtype());
  const auto any_in = [&](std::int64_t begin, std::int64_t count) {
    std::int32_t found = 0;
    kernel(Buffer(data + begin * size, size, count), first, static_cast<std::uint64_t>(last) - first,
           Buffer::scalar(found));
    return found != 0;
  };

  std::atomic<bool> any = false;
  Threads(context).split(integers.elements(), grain_of(kernel.task_bytes, size),
                         [&](std::int64_t begin, std::int64_t end, int) {
                           for (; begin < end && !any; begin += flat_block_elements) {
                             if (any_in(begin, std::min<std::int64_t>(flat_block_elements, end - begin))) {
                               any = true;
                             }
                           }
                         });
  if (!any) return std::nullopt;

  // Only a call that is about to be refused gets here: narrow down to the first.
  std::int64_t position = 0;
  for (const std::int64_t step : {flat_block_elements, 1}) {
    while (!any_in(position, std::min(step, integers.elements() - position))) position += step;
  }
  return Found{position, read_element(data + position * size, integers.dtype()).integer()};
}

}  // namespace raglan
