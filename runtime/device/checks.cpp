#include "runtime/device/checks.h"

#include <algorithm>
#include <ranges>
#include <utility>

#include "runtime/core/refuse.h"
#include "runtime/device/queue.h"

namespace raglan::gpu {
namespace {

constexpr std::size_t log_bytes = CheckLog::capacity * sizeof(BadElement);
/// Without this limit, a stream that is never synchronised would accumulate logs without end.
constexpr std::size_t max_unread_logs = 64;

/// A token that identifies the calling thread, and lives as long as the thread does.
const std::shared_ptr<const void>& this_thread() {
  thread_local const std::shared_ptr<const void> token = std::make_shared<char>();
  return token;
}

}  // namespace

CheckLog::CheckLog(Queue& queue) : queue_(queue.weak_from_this()), thread_(this_thread()) {
  checks_.reserve(capacity);
  on_device_ = static_cast<BadElement*>(queue.allocate(log_bytes, alignof(BadElement)));
  if (on_device_ != nullptr) return;
  throw_allocation_error();
  refuse(StatusCode::out_of_memory, "out of memory: cannot allocate {} bytes for checks", log_bytes);
}

bool CheckLog::is_this_threads() const { return thread_.lock() == this_thread(); }

CheckLog::Slots CheckLog::not_passed(Slots slots) const {
  const std::scoped_lock lock(mutex_);
  return slots & ~passed_;
}

bool CheckLog::knows_failure_in(Slots slots) const {
  const std::scoped_lock lock(mutex_);
  return (slots & failed_).any();
}

CheckLog::Slots CheckLog::unreported(Slots slots) const {
  const std::scoped_lock lock(mutex_);
  return slots & ~(is_this_threads() ? reported_to_owner_ : reported_to_anyone_);
}

void CheckLog::read(Queue& reader) {
  // `~Queue` locks `mutex_`, so `writer` must be released after the lock is.
  const std::shared_ptr<Queue> writer = queue_.lock();
  const std::scoped_lock lock(mutex_);
  if (outcomes_.size() == checks_.size()) return;
  if (on_device_ == nullptr) refuse(StatusCode::device_error, "the driver failed before a check was read");
  writer ? writer->order_before(reader.stream) : reader.driver.wait_for_all();
  download(reader, reader.stream);
}

void CheckLog::download(Queue& reader, void* stream) {
  std::vector<BadElement> all(checks_.size());
  reader.driver.download(stream, all.data(), on_device_, all.size() * sizeof(BadElement));
  reader.driver.wait_for(stream);
  for (std::size_t slot = 0; slot < all.size(); ++slot) {
    (all[slot].position < 0 ? passed_ : failed_).set(slot);
  }
  outcomes_ = std::move(all);
}

Status CheckLog::report_failure(Queue& reader, Slots slots) {
  if (not_passed(slots).none()) return {};
  read(reader);
  const std::scoped_lock lock(mutex_);
  slots &= failed_;
  if (slots.none()) return {};
  reported_to_anyone_ |= slots;
  if (is_this_threads()) reported_to_owner_ |= slots;
  std::size_t slot = 0;
  while (!slots[slot]) ++slot;
  const RangeCheck& check = checks_[slot];
  return {check.code, format("{}: {}", check.op, check.describe(outcomes_[slot], check.detail))};
}

CheckSet Checks::add(const RangeCheck& check, const LaunchCheck& launch) {
  const std::scoped_lock lock(mutex_);
  const std::shared_ptr<CheckLog> log = log_with_room();
  const std::scoped_lock log_lock(log->mutex_);
  const std::size_t slot = log->checks_.size();
  launch(log->on_device_ + slot);
  log->checks_.push_back(check);
  return {log, CheckLog::Slots().set(slot)};
}

std::shared_ptr<CheckLog> Checks::log_with_room() {
  for (const std::shared_ptr<CheckLog>& log : logs_ | std::views::reverse) {
    if (log->is_this_threads() && log->checks_.size() < CheckLog::capacity) return log;
  }
  if (logs_.size() >= max_unread_logs) {
    for (const std::shared_ptr<CheckLog>& log : logs_) log->read(queue_);
  }
  erase_finished_logs();
  logs_.reserve(logs_.size() + 1);
  return logs_.emplace_back(std::make_shared<CheckLog>(queue_));
}

Status Checks::take_failure(CheckScope scope) {
  const std::scoped_lock lock(mutex_);
  Status first;
  // Only the first failure is returned, but the thread's later failures also count as reported.
  const auto take_from_thread_of = [&](const CheckLog& model) {
    for (const std::shared_ptr<CheckLog>& log : logs_) {
      if (log->thread_.owner_before(model.thread_) || model.thread_.owner_before(log->thread_)) continue;
      const Status failure = log->report_failure(queue_, log->unreported(~CheckLog::Slots()));
      if (first.ok()) first = failure;
    }
  };
  const auto own = std::ranges::find_if(logs_, &CheckLog::is_this_threads);
  if (own != logs_.end()) take_from_thread_of(**own);
  for (const std::shared_ptr<CheckLog>& log : logs_) {
    if (scope == CheckScope::all_threads && first.ok()) take_from_thread_of(*log);
  }
  erase_finished_logs();
  return first;
}

void Checks::erase_finished_logs() {
  std::erase_if(logs_, [&](const std::shared_ptr<CheckLog>& log) {
    const std::scoped_lock lock(log->mutex_);
    const bool has_ended = log->thread_.expired();
    const CheckLog::Slots settled =
        log->passed_ | (has_ended ? log->reported_to_anyone_ : log->reported_to_owner_);
    if (settled.count() < (has_ended ? log->checks_.size() : CheckLog::capacity)) return false;
    free_device_memory(*log);
    return true;
  });
}

void Checks::free_device_memory(CheckLog& log) {
  queue_.deallocate(std::exchange(log.on_device_, nullptr), log_bytes, alignof(BadElement));
}

void Checks::release() noexcept {
  for (const std::shared_ptr<CheckLog>& log : logs_) {
    const std::scoped_lock lock(log->mutex_);
    // A tensor in another stream may still need these outcomes. This queue's stream may have been destroyed,
    // so the download uses the default stream.
    if (log.use_count() > 1 && log->outcomes_.size() < log->checks_.size()) {
      std::ignore = guarded("", [&] { log->download(queue_, nullptr); });
    }
    free_device_memory(*log);
  }
}

}  // namespace raglan::gpu
