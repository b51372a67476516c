#include "runtime/device/queue.h"

#include <algorithm>
#include <bit>
#include <cstring>
#include <utility>

#include "runtime/core/gpu_calls.h"
#include "runtime/core/refuse.h"

namespace raglan::gpu {
namespace {

/// Sizes are rounded up by at most an eighth, so that batches of similar sizes reuse the same blocks.
std::size_t size_class(std::size_t bytes) {
  const std::size_t step = std::max<std::size_t>(512, std::bit_floor(bytes) / 8);
  return (bytes + step - 1) / step * step;
}

constexpr std::size_t max_uploading_bytes = std::size_t{256} << 20;

/// Pinning is slow and pinned blocks are few, so their size classes are coarser: powers of two.
std::size_t pinned_size_class(std::size_t bytes) { return std::bit_ceil(std::max<std::size_t>(bytes, 4096)); }

thread_local std::exception_ptr allocation_error;

}  // namespace

void throw_allocation_error() {
  if (allocation_error) std::rethrow_exception(std::exchange(allocation_error, nullptr));
}

Queue::~Queue() {
  if (is_inherited(device.kind)) return;
  driver.wait_for_all();
  for (const Upload& upload : std::exchange(uploads_, {})) {
    driver.destroy_event(upload.done);
    driver.free_pinned(upload.pinned);
  }
  checks.release();
  release_cached();
}

// A replayed graph would use scratch memory and upload buffers that other calls have since reused.
void Queue::check_not_capturing() const {
  if (driver.is_capturing(stream)) {
    refuse(StatusCode::unsupported, "the stream is being captured into a CUDA graph, which is not supported");
  }
}

void* Queue::take(Blocks& blocks, std::size_t bytes) {
  const std::scoped_lock lock(mutex_);
  const auto block = blocks.extract(bytes);
  return block ? block.mapped() : nullptr;
}

void* Queue::allocate(std::size_t bytes, std::size_t /*alignment*/) noexcept try {
  allocation_error = nullptr;
  check_not_inherited(device.kind);
  const std::size_t size = size_class(bytes);
  if (void* reused = take(idle_, size)) return reused;
  if (void* allocated = driver.allocate(size)) return allocated;
  gpu::release_cached(device);
  return driver.allocate(size);
} catch (...) {
  allocation_error = std::current_exception();
  return nullptr;
}

void Queue::deallocate(void* memory, std::size_t bytes, std::size_t /*alignment*/) noexcept try {
  if (is_inherited(device.kind)) return;  // A thread of the parent process may have held the lock.
  const std::scoped_lock lock(mutex_);
  idle_.emplace(size_class(bytes), memory);
} catch (...) {
  driver.wait_for_all();
  driver.free(memory);
}

void Queue::release_cached() noexcept {
  // If the driver fails here, the blocks of unfinished uploads just stay pinned.
  std::ignore = guarded("", [&] { reclaim_pinned(); });
  plans.clear();
  std::unique_lock lock(mutex_);
  const Blocks blocks = std::exchange(idle_, {});
  const Blocks pinned = std::exchange(idle_pinned_, {});
  lock.unlock();
  if (!blocks.empty()) driver.wait_for_all();
  for (const auto& [bytes, memory] : blocks) driver.free(memory);
  for (const auto& [bytes, memory] : pinned) driver.free_pinned(memory);
}

std::size_t Queue::reclaim_pinned() {
  const std::scoped_lock lock(mutex_);
  for (; !uploads_.empty() && driver.is_complete(uploads_.front().done); uploads_.pop_front()) {
    auto [bytes, pinned, done] = uploads_.front();
    idle_pinned_.emplace(bytes, pinned);
    uploading_bytes_ -= bytes;
    driver.destroy_event(done);
  }
  return uploading_bytes_;
}

void Queue::open() {
  const std::scoped_lock lock(mutex_);
  if (closed_at_) {
    // The handle may now belong to a new stream, while the destroyed stream still has work running.
    check_not_capturing();
    driver.wait_for_event(stream, closed_at_.get());
  }
  ++contexts_;
  closed_at_ = nullptr;
}

void Queue::close() noexcept {
  if (is_inherited(device.kind)) return;
  std::unique_lock lock(mutex_);
  const auto record_end = [&] { closed_at_ = end_of_work(); };
  if (contexts_ == 1 && stream != nullptr && !guarded("", record_end)) driver.wait_for_all();
  if (--contexts_ > 0) return;
  lock.unlock();
  plans.clear();
}

Queue::SharedEvent Queue::end_of_work() {
  if (contexts_ == 0 && stream != nullptr) return closed_at_;
  return {driver.record_event(stream), [&driver = driver, kind = device.kind](Event event) {
            if (!is_inherited(kind)) driver.destroy_event(event);
          }};
}

void Queue::order_before(Stream waiting) {
  if (waiting == stream) return;
  const std::scoped_lock lock(mutex_);
  if (const SharedEvent end = end_of_work()) driver.wait_for_event(waiting, end.get());
}

void Queue::drop_finished() {
  std::vector<std::shared_ptr<const void>> finished;
  const std::scoped_lock lock(mutex_);
  for (; !deferred_.empty() && driver.is_complete(deferred_.front().done.get()); deferred_.pop_front()) {
    finished.push_back(std::move(deferred_.front().owner));
  }
}

void Queue::release_after_stream(const std::shared_ptr<const void>& owner) noexcept {
  const Status deferred = guarded("", [&] {
    gpu::drop_finished(device);
    const std::scoped_lock lock(mutex_);
    const SharedEvent end = end_of_work();
    if (end && !driver.is_complete(end.get())) deferred_.push_back({owner, end});
  });
  if (!deferred) driver.wait_for_all();
}

void Queue::upload(void* to, const void* from, std::size_t bytes) {
  if (bytes == 0) return;
  if (reclaim_pinned() >= max_uploading_bytes) {
    driver.wait_for(stream);
    reclaim_pinned();
  }
  const std::size_t size = pinned_size_class(bytes);
  void* pinned = take(idle_pinned_, size);
  if (pinned == nullptr) pinned = driver.allocate_pinned(size);
  if (pinned == nullptr) refuse(StatusCode::out_of_memory, "out of memory: cannot pin {} bytes", size);
  try {
    driver.upload(stream, to, std::memcpy(pinned, from, bytes), bytes);
    const std::scoped_lock lock(mutex_);
    uploads_.push_back({size, pinned, driver.record_event(stream)});
    uploading_bytes_ += size;
  } catch (...) {
    driver.wait_for_all();
    driver.free_pinned(pinned);
    throw;
  }
}

}  // namespace raglan::gpu
