// Helpers for host code that is the same on every device, because its kernels have CPU and GPU schedules.
#pragma once

#include <functional>

#include "runtime/core/context_internals.h"
#include "runtime/core/gpu_calls.h"
#include "runtime/core/lod_levels.h"
#include "runtime/core/memory.h"
#include "runtime/dispatch/parallel.h"
#include "runtime/dispatch/range_check.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

namespace gpu {

/// Calls `enqueue` with a launch in the context's stream, whose kernels do nothing if `error_flag` is set.
[[gnu::weak]] void with_launch(const Context& context, const ErrorFlag& error_flag,
                               const std::function<void(Launch*)>& enqueue);
[[gnu::weak]] std::shared_ptr<const std::int32_t> cached_offsets(const Context& context,
                                                                 const LodLevel& level);
[[gnu::weak]] std::shared_ptr<const std::int32_t> cached_table(const Context& context,
                                                               std::span<const std::int32_t> numbers,
                                                               const LodLevel& level);
/// Returns a LoD level of `count` sequences, each of `length` rows. The stream caches the level, and so also
/// the index tables built from it.
[[gnu::weak]] std::shared_ptr<const LodLevel> cached_uniform_level(const Context& context, std::int64_t count,
                                                                   std::int64_t length);

}  // namespace gpu

/// Runs `kernel` on the context's device. On a GPU it does nothing if `error_flag` has been set by then.
template <class Args>
void run_kernel(const Context& context, const DeviceKernel<Args>& kernel,
                const std::type_identity_t<Args>& args, const ErrorFlag& error_flag = {}) {
  const auto enqueue = [&](gpu::Launch* launch) { kernel.gpu.enqueue(launch, args); };
  is_gpu(context) ? gpu::with_launch(context, error_flag, std::cref(enqueue)) : kernel(args);
}

/// The threads that a call's host code may use. For a GPU, the calling thread enqueues all the work.
inline Threads threads_of(const Context& context) { return is_gpu(context) ? Threads::calling() : context; }

/// Covers `rows` with calls of `body(begin, end, worker)`, as `Threads::split` does, but limits each call to
/// one chunk of `for_each_chunk`.
void for_each_task(const Context& context, Rows rows, std::int64_t grain, const auto& body) {
  if (rows.empty()) return;
  threads_of(context).split(rows.count, grain, [&](std::int64_t begin, std::int64_t end, int worker) {
    for_each_chunk(rows.slice(begin, end),
                   [&](std::int64_t first, std::int64_t last) { body(begin + first, begin + last, worker); });
  });
}

/// A host array that kernels can read: uploaded on a GPU, used in place on the CPU.
template <class T>
class Uploaded {
 public:
  Uploaded(const Context& context, std::span<const T> numbers)
      : copy_(context, is_gpu(context) ? std::ssize(numbers) : 0), numbers_(numbers) {
    if (!is_gpu(context)) return;
    gpu::upload(context, copy_.data(), numbers.data(), numbers.size_bytes());
    numbers_ = copy_.span();
  }

  [[nodiscard]] std::span<const T> span() const { return numbers_; }

 private:
  Scratch<T> copy_;
  std::span<const T> numbers_;
};

/// Has `fill(bytes)` write the elements of a contiguous tensor on the host, and uploads them for a GPU.
void fill_from_host(const Context& context, const Tensor& out, const auto& fill) {
  const std::int64_t bytes = is_gpu(context) ? out.elements() * size_of(out.dtype()) : 0;
  const Scratch<std::byte> staged(ContextInternals::host_of(context), bytes);
  fill(is_gpu(context) ? staged.data() : TensorInternals::bytes(out));
  if (bytes > 0) gpu::upload(context, TensorInternals::bytes(out), staged.data(), bytes);
}

/// A table that the host built from a LoD level, for kernels to read. The CPU uses it in place. A GPU's copy
/// is cached on the level, so a table with the same contents is not uploaded again.
class LodTable {
 public:
  LodTable(const Context& context, std::span<const std::int32_t> numbers, const LodLevel& level)
      : LodTable(numbers, is_gpu(context) ? gpu::cached_table(context, numbers, level) : nullptr) {}

  static LodTable of_offsets(const Context& context, const LodLevel& level) {
    return {level.offsets32, is_gpu(context) ? gpu::cached_offsets(context, level) : nullptr};
  }

  [[nodiscard]] std::span<const std::int32_t> span() const { return numbers_; }

 private:
  LodTable(std::span<const std::int32_t> numbers, std::shared_ptr<const std::int32_t> cached)
      : cached_(std::move(cached)),
        numbers_(cached_.use_count() > 0 ? cached_.get() : numbers.data(), numbers.size()) {}

  std::shared_ptr<const std::int32_t> cached_;
  std::span<const std::int32_t> numbers_;
};

}  // namespace raglan
