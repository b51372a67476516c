#include "runtime/device/tracked_memory.h"

#include <algorithm>
#include <tuple>

#include "runtime/core/tensor_internals.h"

namespace raglan::gpu {

CheckLog::Slots Dependencies::Entry::pending_slots() const {
  const CheckLog::Slots slots = checks.log->not_passed(checks.slots);
  return duration == Duration::always ? slots : checks.log->unreported(slots);
}

void Dependencies::add(const CheckSet& checks, Duration duration) {
  const auto alike = std::ranges::find_if(entries_, [&](const Entry& entry) {
    return entry.checks.log == checks.log && entry.duration == duration;
  });
  if (alike != entries_.end()) {
    alike->checks.slots |= checks.slots;
  } else {
    entries_.push_back({checks, duration});
  }
}

void Dependencies::add(const Dependencies& others, Duration duration) {
  for (const Entry& entry : others.entries_) add(entry.checks, duration);
}

void Dependencies::require_passed(Queue& reader) const {
  for (const Entry& entry : entries_) {
    entry.checks.log->report_failure(reader, entry.checks.slots).throw_if_error();
  }
}

bool Dependencies::has_known_failure() const {
  return std::ranges::any_of(
      entries_, [](const Entry& entry) { return entry.checks.log->knows_failure_in(entry.checks.slots); });
}

void Dependencies::prune() {
  for (Entry& entry : entries_) entry.checks.slots = entry.pending_slots();
  std::erase_if(entries_, [](const Entry& entry) { return entry.checks.slots.none(); });
}

Dependencies Dependencies::take_permanent() {
  Dependencies permanent;
  std::erase_if(entries_, [&](const Entry& entry) {
    if (entry.duration == Duration::always) permanent.entries_.push_back(entry);
    return entry.duration == Duration::always;
  });
  return permanent;
}

std::shared_ptr<const void> tracked(std::shared_ptr<const void> owner, std::size_t bytes,
                                    const Context* allocated_by) {
  return std::make_shared<TrackedMemory>(std::move(owner), bytes,
                                         allocated_by != nullptr ? &Queue::of(*allocated_by) : nullptr);
}

TrackedMemory::TrackedMemory(std::shared_ptr<const void> owner, std::size_t bytes, Queue* allocating_queue)
    : owner_(std::move(owner)), bytes_(bytes) {
  if (allocating_queue != nullptr) users_ = {owning_queue_ = allocating_queue->shared_from_this()};
}

TrackedMemory::~TrackedMemory() {
  if (users_.empty() || owner_.use_count() == 0 || is_inherited(users_[0]->device.kind)) return;
  // The other library's stream may have been destroyed, so no event can be recorded in it.
  if (is_used_in_unknown_stream_) users_[0]->driver.wait_for_all();
  for (const std::shared_ptr<Queue>& user : users_) {
    if (user != owning_queue_) user->release_after_stream(owner_);
  }
}

TrackedMemory* TrackedMemory::of(const Tensor& on_gpu) {
  return static_cast<TrackedMemory*>(const_cast<void*>(TensorInternals::owner(on_gpu).get()));
}

void TrackedMemory::read_in(Queue& queue) {
  const std::scoped_lock lock(mutex_);
  if (std::ranges::count(users_, &queue, &std::shared_ptr<Queue>::get) > 0) return;
  if (!users_.empty()) users_[0]->order_before(queue.stream);
  users_.push_back(queue.shared_from_this());
}

void TrackedMemory::write_in(Queue& queue) {
  const std::scoped_lock lock(mutex_);
  for (const std::shared_ptr<Queue>& user : users_) user->order_before(queue.stream);
  users_.assign(1, queue.shared_from_this());
}

void TrackedMemory::depend_on(const Dependencies& checks, Dependencies::Duration duration) {
  const std::scoped_lock lock(mutex_);
  dependencies_.add(checks, duration);
}

void TrackedMemory::overwrite(const Dependencies& of_inputs, const Dependencies& own) {
  const std::scoped_lock lock(mutex_);
  update_dependencies();
  auto [of_new, of_old, of_call] = std::tuple(dependencies_, of_old_elements_, own);
  of_old.add(of_new.take_permanent(), Dependencies::Duration::always);
  of_new.add(of_inputs, Dependencies::Duration::always);
  dependencies_ = std::move(of_new);
  of_old_elements_ = std::move(of_old);
  of_overwriting_call_ = std::move(of_call);
}

void TrackedMemory::update_dependencies() {
  for (Dependencies* each : {&dependencies_, &of_old_elements_, &of_overwriting_call_}) each->prune();
  const bool was_refused = of_overwriting_call_.has_known_failure();
  if (was_refused) dependencies_.add(of_old_elements_, Dependencies::Duration::always);
  if (was_refused || of_overwriting_call_.empty()) of_old_elements_ = of_overwriting_call_ = {};
}

Dependencies TrackedMemory::dependencies() {
  const std::scoped_lock lock(mutex_);
  update_dependencies();
  return dependencies_;
}

void TrackedMemory::record_import(Queue& queue, bool same_stream) {
  const std::scoped_lock lock(mutex_);
  users_.assign(1, queue.shared_from_this());
  if (same_stream) owning_queue_ = users_[0];
  is_shared_ = true;
}

void TrackedMemory::record_export(std::optional<Stream> stream) {
  const std::scoped_lock lock(mutex_);
  if (stream) {
    // The other library may write too, so it waits for the readers as well.
    for (const std::shared_ptr<Queue>& user : users_) user->order_before(*stream);
  }
  is_used_in_unknown_stream_ |= !owning_queue_ || owning_queue_->stream != stream;
  is_shared_ = true;
}

bool TrackedMemory::is_shared() {
  const std::scoped_lock lock(mutex_);
  return is_shared_;
}

bool TrackedMemory::is_shared_outside(const Queue& queue) {
  const std::scoped_lock lock(mutex_);
  return is_shared_ && (is_used_in_unknown_stream_ || owning_queue_.get() != &queue);
}

void require_valid(const Context& context, const Tensor& tensor) {
  if (TrackedMemory* memory = TrackedMemory::of(tensor)) {
    memory->dependencies().require_passed(Queue::of(context));
  }
}

bool has_pending_checks(const Tensor& tensor) {
  TrackedMemory* const memory = TrackedMemory::of(tensor);
  return memory != nullptr && !memory->dependencies().empty();
}

}  // namespace raglan::gpu
