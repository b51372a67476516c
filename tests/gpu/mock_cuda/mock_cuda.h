// A mock of NVIDIA's driver, built as libcuda.so.1. It has two devices, and runs kernels on the interpreter
// in tests/gpu/ptx/. A program uses it if it links it, or if its folder is in LD_LIBRARY_PATH.
//
// A violation is a kernel's fault, or a misuse of a context, a stream, an event or memory. Every later wait
// then fails, as it does after a kernel's fault on a real device. The process also exits with a failure,
// unless a test has called `take_violations`.
//
// Work in a stream happens only when the host waits, and the host cannot read the devices' addresses. So a
// missing wait gives a wrong answer, and a host access to device memory crashes.
//
// Two environment variables are read. MOCK_CUDA_SEED changes the order of streams, blocks and threads.
// MOCK_CUDA_LAUNCHED names a file, to which the name of each kernel is appended when it first runs.
#pragma once

#include <functional>

#include "tests/gpu/ptx/traffic.h"

namespace mock_cuda {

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

// These three give what has happened since they were last called. Recording of calls starts at the first
// `take_calls`, and of traffic at the first `take_traffic`. Pushing and popping contexts is left out.
std::vector<Call> take_calls();
std::vector<std::string> take_violations();
std::map<std::string, ptx::Traffic> take_traffic();  ///< For each kernel that has run.

/// The next call of `function` does nothing, and returns `error`, which may be 0.
void fail_next(const std::string& function, int error);
/// Later launches are checked and recorded, but not run. This allows grids that would take hours.
void set_skips_kernels(bool skips);
/// Later launches run their PTX as `edit` returns it, until this is called with null.
void set_ptx_editor(std::function<std::string(std::string)> edit);

/// A stream made here never synchronizes implicitly with the default stream.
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

}  // namespace mock_cuda
