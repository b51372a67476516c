// The interface that the runtime needs from CUDA or OpenCL. Failures are thrown as refusals, and any thread
// may call.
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

/// One kernel launch. Its strings are static, so their addresses identify the kernel.
struct Dispatch {
  static constexpr std::size_t max_arguments = 64;

  const char* name;
  const char* ptx;
  const char* opencl_c;
  std::string_view layout;  ///< For each argument, 'p' for an address, or the digit of its size.
  const std::uint64_t* arguments;
  int blocks;
  std::array<int, 3> threads;
  int shared_bytes;
};

/// The driver of one device. It is never destroyed.
class Driver {
 public:
  virtual ~Driver() = default;

  /// Refuses a stream that calls cannot run on. Returns the canonical handle, since the default stream has
  /// several.
  virtual Stream checked_stream(Stream stream) = 0;
  /// Whether the stream's work is being captured into a graph, rather than run.
  virtual bool is_capturing(Stream stream) = 0;
  virtual bool holds(const void* address) = 0;

  /// These return null when out of memory. Pinned memory is host memory that can be uploaded asynchronously.
  virtual void* allocate(std::size_t bytes) = 0;
  virtual void* allocate_pinned(std::size_t bytes) = 0;
  /// No work may still be using the memory.
  virtual void free(void* memory) noexcept = 0;
  virtual void free_pinned(void* memory) noexcept = 0;

  // These only enqueue work, although a copy may block if its host memory is not pinned.
  virtual void upload(Stream stream, void* to, const void* from, std::size_t bytes) = 0;
  virtual void download(Stream stream, void* to, const void* from, std::size_t bytes) = 0;
  virtual void copy(Stream stream, void* to, const void* from, std::size_t bytes) = 0;
  virtual void launch(Stream stream, const Dispatch& dispatch) = 0;
  /// Later work in `stream` starts after `event`.
  virtual void wait_for_event(Stream stream, Event event) = 0;

  /// Returns a new event, which completes when the work that is now in `stream` has finished.
  virtual Event record_event(Stream stream) = 0;
  virtual bool is_complete(Event event) = 0;
  virtual void destroy_event(Event event) noexcept = 0;

  virtual void wait_for(Stream stream) = 0;
  /// Waits for the whole device. It is used before freeing memory whose stream may have been destroyed.
  virtual void wait_for_all() noexcept = 0;
};

// Each of these loads the driver's library at the first call, and refuses with `unsupported` if it cannot.
std::vector<DeviceInfo> cuda_devices();
std::vector<DeviceInfo> opencl_devices();
std::unique_ptr<Driver> open_cuda(int index);
std::unique_ptr<Driver> open_opencl(int index);

}  // namespace raglan::gpu
