#include "runtime/gpu/faults.h"

#include <algorithm>
#include <utility>

#include "runtime/core/refuse.h"
#include "runtime/gpu/queue.h"

namespace raglan::gpu {
namespace {

/// It lives as long as the thread does.
const std::shared_ptr<const void>& this_thread() {
  thread_local const std::shared_ptr<const void> token = std::make_shared<char>();
  return token;
}

}  // namespace

void Faults::clear(Record* record) {
  const Record none{};
  queue_.upload(record, &none, sizeof none);
}

Faults::Caller& Faults::this_caller() {
  auto found =
      std::ranges::find(callers_, this_thread(), [](const Caller& known) { return known.thread.lock(); });
  if (found != callers_.end()) return *found;
  found = std::ranges::find_if(callers_, &Caller::is_done);
  if (found == callers_.end()) {
    auto* const record = static_cast<Record*>(queue_.allocate(sizeof(Record), alignof(Record)));
    if (record == nullptr) refuse(StatusCode::out_of_memory, "out of memory: cannot allocate a check's flag");
    found = callers_.insert(found, {{}, record});
  }
  clear(found->record);
  return *found = {this_thread(), found->record};
}

void Faults::watch(const Forbidden& check, const std::function<void(Record*, std::int64_t)>& judge) {
  const std::scoped_lock lock(mutex_);
  const auto is_alike = [&](const Forbidden& known) {
    return known.op == check.op && known.describe == check.describe;
  };
  const std::int64_t kind = std::ranges::find_if(checks_, is_alike) - checks_.begin();
  if (kind == std::ssize(checks_)) checks_.push_back(check);
  Caller& caller = this_caller();
  caller.unread = true;
  judge(caller.record, (kind + 1) << 32 | static_cast<std::uint32_t>(check.detail));
}

void Faults::read(Caller& caller) {
  if (!caller.unread) return;
  Record record{};
  queue_.driver.download(queue_.stream, &record, caller.record, sizeof record);
  queue_.driver.wait_for(queue_.stream);
  if (record.ticket != 0) clear(caller.record);
  caller.unread = false;
  if (record.ticket == 0 || (!caller.fault.ok() && !caller.others_know)) return;
  const Forbidden& check = checks_.at((record.ticket >> 32) - 1);
  const std::string cause =
      check.describe({record.position, record.value}, static_cast<std::int32_t>(record.ticket));
  caller.fault = {check.code, format("{}: {}", check.op, cause)};
  caller.others_know = false;
}

Status Faults::take(Whose whose) {
  const std::scoped_lock lock(mutex_);
  for (Caller& caller : callers_) {
    if (caller.thread.lock() != this_thread()) continue;
    read(caller);
    if (!caller.fault.ok()) return std::exchange(caller.fault, {});
  }
  if (whose == Whose::this_thread) return {};
  for (Caller& caller : callers_) {
    read(caller);
    if (!caller.fault.ok() && !std::exchange(caller.others_know, true)) return caller.fault;
  }
  return {};
}

void Faults::release() noexcept {
  for (const Caller& caller : callers_) queue_.deallocate(caller.record, sizeof(Record), alignof(Record));
}

}  // namespace raglan::gpu
