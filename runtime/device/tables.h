// Index tables for ragged work. Each is uploaded once, and cached on the LoD or the rank table that it came
// from, or on the stream if it depends only on a shape.
#pragma once

#include <span>
#include <vector>

#include "runtime/core/lod_levels.h"
#include "runtime/core/memory.h"
#include "runtime/device/launcher.h"

namespace raglan::gpu {

using Numbers = std::vector<std::int32_t>;

/// An array of int32 on the device. It outlives the call, so it comes from the stream's allocator and not the
/// context's.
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

/// Returns the `Plan` cached in `plans` for this stream and `parameters`. If there is none, it builds
/// `Plan(context, sources...)`.
template <class Plan>
std::shared_ptr<const Plan> cached(const DevicePlans& plans, DevicePlans::Parameters parameters,
                                   const Context& context, const auto&... sources) {
  static char kind = 0;
  return std::static_pointer_cast<const Plan>(
      plans.find_or_make({&Queue::of(context), &kind, std::move(parameters)},
                         [&] { return std::make_shared<const Plan>(context, sources...); }));
}

}  // namespace raglan::gpu
