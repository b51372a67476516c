#pragma once

#include <algorithm>
#include <deque>
#include <functional>
#include <random>
#include <vector>

namespace mock_cuda {

struct Stream;

/// A point in a stream, which is reached when all the work before it is done.
struct Event {
  [[nodiscard]] bool is_reached() const;

  const Stream* stream = nullptr;
  std::size_t position = 0;
  int device = 0;
};

struct Stream {
  struct Work {
    std::function<void()> run;
    Event after{};  ///< The work cannot start until this is reached.
  };

  [[nodiscard]] Event end() const { return {this, done + pending.size(), device}; }
  [[nodiscard]] bool can_run() const { return !pending.empty() && pending.front().after.is_reached(); }

  int device;
  std::deque<Work> pending{};
  std::size_t done = 0;
  bool is_capturing = false, is_destroyed = false;
};

inline bool Event::is_reached() const { return stream == nullptr || stream->done >= position; }

/// Runs work until `goal` is reached. The streams get random priorities, and each step is taken by the first
/// one that can run. So of two streams that are not ordered by an event, either may get far ahead.
inline void run_until(Event goal, std::deque<Stream>& streams, std::mt19937& random) {
  std::vector<Stream*> busy;
  for (Stream& stream : streams) {
    if (!stream.pending.empty()) busy.push_back(&stream);
  }
  std::ranges::shuffle(busy, random);
  while (!goal.is_reached()) {
    // Work waits only for earlier work, so some stream can always run.
    Stream& stream = **std::ranges::find_if(busy, &Stream::can_run);
    if (const auto& run = stream.pending.front().run) run();
    stream.pending.pop_front();
    ++stream.done;
  }
}

}  // namespace mock_cuda
