// Splits into tasks the rows of a kernel that is built on "generators/kernels/row_moves/ragged_kernel.h".
#pragma once

#include "runtime/dispatch/launch.h"

namespace raglan {

/// The offsets of a LoD level, on the host and on the context's device.
struct RaggedTasks {
  RaggedTasks(const Context& context, const LodLevel& level)
      : on_host(level.offsets32), on_device(LodTable::of_offsets(context, level)) {}
  /// For a level that every call derives from `source`. A GPU's copy is cached on that.
  RaggedTasks(const Context& context, const LodLevel& level, const LodLevel& source)
      : on_host(level.offsets32), on_device(context, on_host, source) {}

  /// Covers rows `begin..end-1` with calls of `body(offsets, begin, end)`.
  void run(Threads threads, std::int64_t begin, std::int64_t end, std::int64_t grain,
           const auto& body) const {
    threads.split(end - begin, grain, [&](std::int64_t from, std::int64_t to, int /*worker*/) {
      for_each_chunk({nullptr, DType::int32, to - from, 1}, [&](std::int64_t first, std::int64_t last) {
        const auto first_row = static_cast<std::int32_t>(begin + from + first);
        const auto end_row = static_cast<std::int32_t>(begin + from + last);
        body(Buffer(on_device.span(), std::ranges::upper_bound(on_host, first_row) - on_host.begin() - 1,
                    std::ranges::lower_bound(on_host, end_row) - on_host.begin() + 1),
             first_row, end_row);
      });
    });
  }

  std::span<const std::int32_t> on_host;
  LodTable on_device;
};

}  // namespace raglan
