#pragma once

#include "runtime/core/memory.h"
#include "runtime/launch/parallel.h"
#include "runtime/launch/rows.h"

namespace raglan {

/// Runs of consecutive rows that lie apart in one tensor, and end to end in another.
class Runs {
 public:
  Runs(const Context& context, std::int64_t capacity)
      : starts_(context, capacity), packed_(context, capacity + 1) {
    packed_[0] = 0;
  }

  void clear() { count_ = 0; }

  /// Adds rows `begin..end-1` of the tensor in which the runs lie apart.
  void add(std::int64_t begin, std::int64_t end) {
    starts_[count_] = static_cast<std::int32_t>(begin);
    packed_[count_ + 1] = static_cast<std::int32_t>(packed_[count_] + end - begin);
    count_ += end > begin ? 1 : 0;
  }

  void gather(Threads threads, Rows apart, Rows packed) const {
    copy(threads, apart, starts_, packed, packed_);
  }
  void scatter(Threads threads, Rows packed, Rows apart) const {
    copy(threads, packed, packed_, apart, starts_);
  }

 private:
  using Table = Scratch<std::int32_t>;
  void copy(Threads threads, Rows from, const Table& sources, Rows to, const Table& targets) const;

  Table starts_;
  Table packed_;
  std::int64_t count_ = 0;
};

}  // namespace raglan
