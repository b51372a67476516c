#include "runtime/gpu/faults.h"

#include <algorithm>

#include "runtime/core/refuse.h"
#include "runtime/gpu/queue.h"

namespace raglan::gpu {

void Faults::clear() {
  const Record none{};
  queue_.upload(record_, &none, sizeof none);
}

void Faults::watch(const Forbidden& check, const std::function<void(Record*, std::int64_t)>& judge) {
  const std::scoped_lock lock(mutex_);
  if (checks_.empty()) {
    if (record_ == nullptr) record_ = static_cast<Record*>(queue_.allocate(sizeof(Record), alignof(Record)));
    if (record_ == nullptr)
      refuse(StatusCode::out_of_memory, "out of memory: cannot allocate a check's flag");
    clear();
  }
  const std::int64_t kind =
      std::ranges::find_if(
          checks_,
          [&](const Forbidden& known) { return known.op == check.op && known.describe == check.describe; }) -
      checks_.begin();
  if (kind == std::ssize(checks_)) checks_.push_back(check);
  unread_ = true;
  judge(record_, (kind + 1) << 32 | static_cast<std::uint32_t>(check.detail));
}

Status Faults::take() {
  const std::scoped_lock lock(mutex_);
  if (!unread_) return {};
  Record record{};
  queue_.driver.download(queue_.stream, &record, record_, sizeof record);
  queue_.driver.wait_for(queue_.stream);
  unread_ = false;
  if (record.ticket == 0) return {};
  clear();
  const Forbidden& check = checks_.at((record.ticket >> 32) - 1);
  return {check.code,
          format("{}: {}", check.op,
                 check.describe({record.position, record.value}, static_cast<std::int32_t>(record.ticket)))};
}

void Faults::release() noexcept {
  if (record_ != nullptr) queue_.deallocate(record_, sizeof(Record), alignof(Record));
}

}  // namespace raglan::gpu
