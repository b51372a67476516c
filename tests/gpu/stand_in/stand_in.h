// A stand-in for NVIDIA's driver, built as libcuda.so.1. It has two devices and runs no kernel. It records
// each call, and records a violation for whatever the driver API's documentation forbids.
//
// Work in a stream happens only when the host or another stream waits for it, and the host cannot read the
// devices' addresses. A missing wait or a host access to device memory therefore makes a test fail.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace stand_in {

struct Call {
  std::string function;
  int device = -1;  ///< The device of the context that was current.
  void* stream = nullptr;
  std::size_t bytes = 0;
  std::string kernel{};
  std::array<unsigned, 3> grid{}, block{};
  std::vector<std::uint64_t> addresses{};  ///< The addresses among a launch's arguments.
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
/// The stream's pending work still runs, but any later use of it is a violation.
void destroy_stream(void* stream);
void set_capturing(void* stream, bool is_capturing);
/// Allocates device memory as the library's caller would. `live_objects` does not count it.
void* make_buffer(int device, std::size_t bytes);
/// The number of device allocations, pinned allocations and events that exist.
int live_objects();
/// How many contexts this thread has pushed and not popped.
int context_depth();
unsigned last_register_cap();

}  // namespace stand_in
