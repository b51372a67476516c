// What the core asks of a GPU.
//
// All the GPU's code is in a library of its own, and the rest of the runtime refers to it only weakly: here,
// in "runtime/launch/gpu_operations.h" and in the kernels' headers. Without that library the functions are
// null, and none is reached, because no context or tensor can then be on a GPU.
#pragma once

#include <raglan/tensor.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace raglan::gpu {

[[gnu::weak]] std::vector<DeviceInfo> list_devices(DeviceKind kind);
/// Whether the address is in the device's memory.
[[gnu::weak]] bool holds(Device device, const void* address);
/// The stream's `Queue`, for a context. The stream is not touched again once all such pointers are gone.
[[gnu::weak]] std::shared_ptr<Allocator> open_queue(Device device, void* stream);
/// The same queue, for the tensors that it allocates, which may outlive the stream.
[[gnu::weak]] std::shared_ptr<Allocator> allocator_of(Allocator& queue);
/// `allocate` reports failure only as null. If this thread's last allocation failed with an error of the
/// driver, this throws that error.
[[gnu::weak]] void throw_allocation_error();
/// Frees the memory that every stream of the device keeps.
[[gnu::weak]] void release_cached(Device device) noexcept;

/// The owner of a tensor on a GPU: `owner`, with the record of its uses. `home` is the context that
/// allocated the memory, or null for the caller's own.
[[gnu::weak]] std::shared_ptr<const void> tracked(std::shared_ptr<const void> owner, std::size_t bytes,
                                                  const Context* home);

enum class Use {
  input,
  given_output,  ///< The caller's tensor, which keeps its elements if a check fails.
  new_output,    ///< It has no valid elements if a check fails.
};

// "runtime/core/device_call.h" wraps these three.
[[gnu::weak]] void begin_call(const Context& context);
[[gnu::weak]] void track_use(const Tensor& tensor, Use use);
[[gnu::weak]] void end_call() noexcept;
/// Whether the tensor depends on a check that is not known to have passed.
[[gnu::weak]] bool has_open_checks(const Tensor& tensor);
/// Refuses a tensor that depends on a failed check. It waits, unless the outcome of each is known.
[[gnu::weak]] void require_valid(const Context& context, const Tensor& tensor);

enum class Whose { this_thread, everyone };

/// Waits, and gives the first of those threads' checks that has failed since the last time.
[[gnu::weak]] Status synchronize(const Context& context, Whose whose);
/// Waits, and leaves the checks for later.
[[gnu::weak]] void wait(const Context& context);
/// Drops `owner` some time after the work that is now in the stream has ended.
[[gnu::weak]] void drop_later(const Context& context, const std::shared_ptr<const void>& owner);
/// `from` is free when it returns.
[[gnu::weak]] void upload(const Context& context, void* to, const void* from, std::size_t bytes);
/// It waits, and refuses if an input of the current call depends on a failed check.
[[gnu::weak]] void download(const Context& context, void* to, const void* from, std::size_t bytes);

}  // namespace raglan::gpu
