// What the core asks of a GPU.
//
// All the GPU's code is in a library of its own, and the rest of the runtime refers to it only weakly: here,
// in "runtime/launch/gpu_operations.h" and in the kernels' headers. Without that library the functions are
// null, and none is reached, because no context or tensor can then be on a GPU.
#pragma once

#include <raglan/context.h>

#include <cstddef>
#include <memory>
#include <vector>

namespace raglan::gpu {

[[gnu::weak]] std::vector<DeviceInfo> list_devices(DeviceKind kind);
/// Whether the address is in the device's memory.
[[gnu::weak]] bool holds(Device device, const void* address);
/// The stream's `Queue`.
[[gnu::weak]] std::shared_ptr<Allocator> open_queue(Device device, void* stream);
/// Frees the memory that every stream of the device keeps.
[[gnu::weak]] void release_cached(Device device) noexcept;

enum class Whose { this_thread, everyone };

/// Waits, and gives the first of those threads' checks that has failed since the last time.
[[gnu::weak]] Status synchronize(const Context& context, Whose whose);
/// Waits, and leaves the checks for later.
[[gnu::weak]] void wait(const Context& context);
/// Drops `owner` some time after the work that is now in the stream has ended.
[[gnu::weak]] void drop_later(const Context& context, const std::shared_ptr<const void>& owner) noexcept;
/// Later work in `stream` starts after all that the context has been given. The host does not wait.
[[gnu::weak]] void make_wait(const Context& context, void* stream);
/// `from` is free when it returns.
[[gnu::weak]] void upload(const Context& context, void* to, const void* from, std::size_t bytes);
/// It waits.
[[gnu::weak]] void download(const Context& context, void* to, const void* from, std::size_t bytes);

}  // namespace raglan::gpu
