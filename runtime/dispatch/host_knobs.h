#pragma once

#include <cstdint>

namespace raglan {

/// The knobs of a schedule that the host code reads. They are stored as data beside the kernel, so tuning
/// them recompiles no host code. A knob that the schedule lacks is 0.
struct HostKnobs {
  std::int16_t task_kib;
  std::int16_t streamed_mib;
  std::int16_t max_tile_rows, tile_rows;  ///< The heights of GEMM tiles.

  /// How many bytes one thread's task should read and write.
  [[nodiscard]] std::int64_t task_bytes() const { return std::int64_t{task_kib} << 10; }
  /// A result of at least this size is written with non-temporal stores.
  [[nodiscard]] std::int64_t streamed_bytes() const { return std::int64_t{streamed_mib} << 20; }
};

}  // namespace raglan
