// The little that the runtime needs of CUDA or OpenCL. A failure is a refusal, and any thread may call.
#pragma once

#include <raglan/device.h>

#include <array>
#include <cstddef>
#include <cstdint>
#include <memory>
#include <string_view>
#include <vector>

namespace raglan::gpu {

/// The driver's own handle. Null is its default stream.
using Stream = void*;
using Event = void*;

/// One launch of a device program. Its texts are static, so their addresses identify it.
struct Dispatch {
  static constexpr std::size_t most_arguments = 64;

  const char* name;
  const char* ptx;
  const char* opencl_c;
  std::string_view layout;  ///< For each argument, 'p' for an address, or the digit of its size.
  const std::uint64_t* arguments;
  int blocks;
  std::array<int, 3> threads;
  int shared_bytes;
};

/// One device. It is never destroyed.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Refuses a stream that calls cannot run on. Gives the one name that it has here.
  virtual Stream checked_stream(Stream stream) = 0;
  /// Whether its work is being recorded into a graph, rather than run.
  virtual bool is_capturing(Stream stream) = 0;
  virtual bool holds(const void* address) = 0;

  /// Null if there is no such memory. Pinned memory is the host's, and can be copied from without waiting.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  /// Nothing may still be using it.
  virtual void free(void* memory) noexcept = 0;
  virtual void free_pinned(void* memory) noexcept = 0;

  // These only put work in the stream, unless the host's memory is not pinned.
  virtual void upload(Stream stream, void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(Stream stream, void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy(Stream stream, void* to, const void* from, std::size_t bytes) = 0;
  virtual void launch(Stream stream, const Dispatch& dispatch) = 0;
  /// Later work in `stream` starts after `event`.
  virtual void make_wait(Stream stream, Event event) = 0;

  /// The point that a stream's work has now got to.
  virtual Event mark(Stream stream) = 0;
  virtual bool reached(Event event) = 0;
  virtual void forget(Event event) noexcept = 0;

  virtual void wait_for(Stream stream) = 0;
  /// For before memory is freed, when its stream may be gone.
  virtual void wait_for_all() noexcept = 0;
};

// Each loads its library at the first call, and refuses with `unsupported` if it cannot.
std::vector<DeviceInfo> cuda_devices();
std::vector<DeviceInfo> opencl_devices();
std::unique_ptr<Driver> open_cuda(int index);
std::unique_ptr<Driver> open_opencl(int index);

}  // namespace raglan::gpu
