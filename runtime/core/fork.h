#pragma once

#include <pthread.h>

#include <atomic>

namespace raglan {

/// How many forks lie between the first process and this one.
inline unsigned fork_depth() {
  static std::atomic<unsigned> depth = 0;
  [[maybe_unused]] static const int watching = pthread_atfork(nullptr, nullptr, [] { ++depth; });
  return depth;
}

}  // namespace raglan
