#pragma once

#include "runtime/core/arithmetic.h"
#include "runtime/core/memory.h"

namespace raglan {

/// An array for each worker, each on cache lines of its own. With no workers, every array is null.
class WorkerArrays {
 public:
  WorkerArrays(const Context& context, int workers, std::int64_t bytes)
      : stride_(workers == 0 ? 0 : round_up(bytes, cache_line)), all_(context, workers * stride_) {}

  std::byte* operator[](int worker) const { return all_.data() + worker * stride_; }

 private:
  std::int64_t stride_;
  Scratch<std::byte> all_;
};

}  // namespace raglan
