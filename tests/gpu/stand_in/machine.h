// The stand-in's state.
#pragma once

#include <sys/mman.h>

#include <algorithm>
#include <cstddef>
#include <deque>
#include <functional>
#include <map>
#include <memory>
#include <mutex>
#include <utility>

#include "tests/gpu/stand_in/stand_in.h"

namespace stand_in {

inline constexpr std::uint64_t first_address = std::uint64_t{0xC0DA} << 44;

struct Context {
  int device;
};

struct Stream {
  int device;
  std::deque<std::function<void()>> pending{};
  bool is_capturing = false, is_destroyed = false;

  void step() {
    const std::function<void()> work = std::move(pending.front());
    pending.pop_front();
    work();
  }

  void finish() {
    while (!pending.empty()) step();
  }
};

struct Event {
  std::shared_ptr<bool> reached = std::make_shared<bool>(true);
  Stream* stream = nullptr;
};

struct Function {
  int device;
  std::string ptx, name{};
};

struct Allocation {
  int device;
  std::size_t size;
  std::shared_ptr<void>
      bytes{};  ///< These are mapped when a copy first needs them, since there may be gigabytes.
};

struct Machine {
  std::recursive_mutex mutex;
  bool started = false;
  std::array<Context, 2> contexts{{{0}, {1}}};
  std::array<Stream, 2> default_streams{{{0}, {1}}};
  std::deque<Stream> streams;
  std::deque<Function> functions;
  std::map<std::uint64_t, Allocation, std::greater<>> allocations;
  std::map<const std::byte*, std::vector<std::byte>, std::greater<>> pinned;
  std::uint64_t next_address = first_address;
  int live_objects = 0;
  unsigned register_cap = 0;
  bool next_check_fails = false;

  std::vector<Call> calls;
  std::vector<std::string> violations;
  std::map<std::string, int> failures;

  void require(bool holds, const std::string& rule) {
    if (!holds) violations.push_back(calls.back().function + ": " + rule);
  }

  std::uint64_t allocate(int device, std::size_t bytes) {
    allocations[next_address] = {device, bytes};
    return std::exchange(next_address, next_address + (bytes / 512 + 2) * 512);
  }

  /// Null unless all the bytes are in one allocation.
  Allocation* allocation_at(std::uint64_t address, std::size_t bytes = 0) {
    const auto found = allocations.lower_bound(address);
    return found != allocations.end() && address + bytes <= found->first + found->second.size ? &found->second
                                                                                              : nullptr;
  }

  std::byte* bytes_at(std::uint64_t address) {
    auto& [first, allocation] = *allocations.lower_bound(address);
    if (const std::size_t size = allocation.size; !allocation.bytes) {
      allocation.bytes.reset(
          mmap(nullptr, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0),
          [size](void* memory) { munmap(memory, size); });
    }
    return static_cast<std::byte*>(allocation.bytes.get()) + (address - first);
  }

  [[nodiscard]] bool is_pinned(const void* memory) const {
    const auto found = pinned.lower_bound(static_cast<const std::byte*>(memory));
    return found != pinned.end() &&
           std::less<>()(memory, static_cast<const void*>(found->first + found->second.size()));
  }

  std::vector<Stream*> streams_of(int device) {
    std::vector<Stream*> all{&default_streams.at(device)};
    for (Stream& stream : streams) {
      if (stream.device == device) all.push_back(&stream);
    }
    return all;
  }
};

inline Machine& machine() {
  static auto* const only = new Machine;
  return *only;
}

inline thread_local std::vector<Context*> context_stack;

}  // namespace stand_in
