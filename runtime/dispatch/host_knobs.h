#pragma once

#include <cstdint>

namespace raglan {

/// The knobs of a schedule that its caller obeys. They are data beside the kernel, so that tuning them
/// recompiles no host code. One that the schedule does not have is 0.
struct HostKnobs {
  std::int16_t task_kib;
  std::int16_t streamed_mib;
  std::int16_t max_tile_rows, tile_rows;  ///< In rows.

  /// How much to read and write in one thread's task.
  [[nodiscard]] std::int64_t task_bytes() const { return std::int64_t{task_kib} << 10; }
  /// A result this large is stored past the cache.
  [[nodiscard]] std::int64_t streamed_bytes() const { return std::int64_t{streamed_mib} << 20; }
};

}  // namespace raglan
