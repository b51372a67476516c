#include "runtime/device/tables.h"

#include "runtime/dispatch/launch.h"

namespace raglan::gpu {

std::shared_ptr<const std::int32_t> cached_offsets(const Context& context, const LodLevel& level) {
  struct Offsets : Table {
    using Table::Table;
  };
  const auto table = cached<Offsets>(level.device_plans, {}, context, level.offsets32);
  return {table, table->span().data()};
}

std::shared_ptr<const std::int32_t> cached_table(const Context& context,
                                                 std::span<const std::int32_t> numbers,
                                                 const LodLevel& level) {
  const auto table =
      cached<Table>(level.device_plans, {.contents = {numbers.begin(), numbers.end()}}, context, numbers);
  return {table, table->span().data()};
}

std::shared_ptr<const LodLevel> cached_uniform_level(const Context& context, std::int64_t count,
                                                     std::int64_t length) {
  struct UniformLevel : LodLevel {
    UniformLevel(const Context& /*context*/, std::int64_t count, std::int64_t length)
        : LodLevel(count, [length](std::int64_t) { return length; }) {}
  };
  return cached<UniformLevel>(Queue::of(context).plans, {.sizes = {count, length}}, context, count, length);
}

}  // namespace raglan::gpu
