// Plans of ragged work, which go to a device once and stay with the LoD or the rank table that they came
// from.
#pragma once

#include <span>
#include <vector>

#include "runtime/core/lod_levels.h"
#include "runtime/core/memory.h"
#include "runtime/device/launcher.h"

namespace raglan::gpu {

using Numbers = std::vector<std::int32_t>;

/// Numbers on the device. The memory is the stream's own, since it outlives the call.
class Table {
 public:
  Table(const Context& context, std::span<const std::int32_t> numbers)
      : block_(Queue::of(context).shared_from_this(), static_cast<std::int64_t>(numbers.size_bytes())),
        size_(numbers.size()) {
    Queue::of(context).upload(block_.data(), numbers.data(), numbers.size_bytes());
  }

  [[nodiscard]] std::span<const std::int32_t> span() const {
    return {reinterpret_cast<const std::int32_t*>(block_.data()), size_};
  }
  [[nodiscard]] Buffer buffer() const { return span(); }

 private:
  Block block_;
  std::size_t size_;
};

/// The `Plan(context, sources...)` in `plans` for this stream and `subject`, made if there is none.
template <class Plan>
std::shared_ptr<const Plan> cached(const DevicePlans& plans, const Lod& subject, const Context& context,
                                   const auto&... sources) {
  static char kind = 0;
  return std::static_pointer_cast<const Plan>(plans.find_or_make({&Queue::of(context), &kind, subject}, [&] {
    return std::make_shared<const Plan>(context, sources...);
  }));
}

}  // namespace raglan::gpu
