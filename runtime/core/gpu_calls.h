// The GPU functions that the core calls.
//
// All GPU code is in a separate library, and the rest of the runtime refers to it only through weak symbols:
// here, in "runtime/dispatch/launch.h" and in the headers of runtime/kernels. Without that library the
// functions are null. They are then never called, because no context or tensor can be on a GPU.
#pragma once

#include <raglan/tensor.h>

#include <cstddef>
#include <memory>
#include <vector>

#include "runtime/core/internal_api.h"

namespace raglan::gpu {

[[gnu::weak]] std::vector<DeviceInfo> list_devices(DeviceKind kind);
/// Whether the address is in the device's memory.
[[gnu::weak]] bool holds(Device device, const void* address);
/// Returns the stream's `Queue`, for a context to hold. The stream is not touched again once all such
/// pointers are gone.
[[gnu::weak]] std::shared_ptr<Allocator> open_queue(Device device, void* stream);
/// Returns another pointer to the queue, for the tensors that it allocates. They may outlive the stream.
[[gnu::weak]] std::shared_ptr<Allocator> allocator_of(Allocator& queue);
/// `allocate` reports failure only as null. If this thread's last allocation failed with a driver error, this
/// throws that error.
[[gnu::weak]] void throw_allocation_error();
/// Frees the cached memory of every stream of the device.
[[gnu::weak]] void release_cached(Device device) noexcept;

/// Wraps `owner` in a `TrackedMemory`, which records the uses of a GPU tensor's memory. `allocated_by` is the
/// context that allocated the memory, or null for the caller's own memory.
[[gnu::weak]] std::shared_ptr<const void> tracked(std::shared_ptr<const void> owner, std::size_t bytes,
                                                  const Context* allocated_by);

enum class Use {
  input,
  given_output,  ///< An output that the caller supplied. It keeps its elements if a check fails.
  new_output,    ///< An output that the call allocated. It has no valid elements if a check fails.
};

// "runtime/core/device_call.h" wraps these three.
[[gnu::weak]] void begin_call(const Context& context);
[[gnu::weak]] void track_use(const Tensor& tensor, Use use);
[[gnu::weak]] void end_call() noexcept;
/// Whether the tensor depends on a range check that is not yet known to have passed.
[[gnu::weak]] bool has_pending_checks(const Tensor& tensor);
/// Refuses a tensor that depends on a failed check. It waits for the stream, unless every outcome is already
/// known.
[[gnu::weak]] void require_valid(const Context& context, const Tensor& tensor);

enum class CheckScope { this_thread, all_threads };

/// Waits for the stream. Returns the first check that has failed since the last call, among the checks of
/// this thread or of all threads.
[[gnu::weak]] Status synchronize(const Context& context, CheckScope scope);
/// Waits for the stream, without reporting failed checks.
[[gnu::weak]] RAGLAN_INTERNAL_API void wait(const Context& context);
/// Releases `owner` some time after the work that is now in the stream has finished.
[[gnu::weak]] void release_after_stream(const Context& context, const std::shared_ptr<const void>& owner);
/// `from` may be changed or freed as soon as this returns.
[[gnu::weak]] void upload(const Context& context, void* to, const void* from, std::size_t bytes);
/// Waits for the copy. Refuses if an input of the current call depends on a failed check.
[[gnu::weak]] void download(const Context& context, void* to, const void* from, std::size_t bytes);

}  // namespace raglan::gpu
