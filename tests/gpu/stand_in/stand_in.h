// A stand-in for NVIDIA's driver, built as libcuda.so.1. It has two devices and runs no kernel. It records
// each call, and notes whatever the driver API's documentation forbids.
//
// Work in a stream happens only when the host or another stream waits for it, and the devices' addresses are
// none that the host can read, so a missing wait or a stray access shows.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace stand_in {

struct Call {
  std::string function;
  int device = -1;  ///< Of the context that was current.
  void* stream = nullptr;
  std::size_t bytes = 0;
  std::string kernel{};
  std::array<unsigned, 3> grid{}, block{};
  std::vector<std::uint64_t> addresses{};  ///< Those among a launch's arguments.
};

inline constexpr std::size_t device_bytes = std::size_t{80} << 30;

// These two give what has happened since they were last called. Pushing and popping contexts is left out.
std::vector<Call> take_calls();
std::vector<std::string> take_violations();

/// The next call of `function` fails with `error`.
void fail_next(const std::string& function, int error);
/// The next kernel that checks ids or divisors finds a bad one at position 0.
void fail_next_check();

void* make_stream(int device);
/// Its work goes on, but any later use of it is a violation.
void destroy_stream(void* stream);
void set_capturing(void* stream, bool is_capturing);
/// Memory that is the caller's own.
void* make_buffer(int device, std::size_t bytes);
/// The driver's allocations, pinned ones too, and events.
int live_objects();
/// How many contexts this thread has pushed and not popped.
int context_depth();
unsigned last_register_cap();

}  // namespace stand_in
