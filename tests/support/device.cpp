#include "tests/support/device.h"

#include <cstdlib>

#include "runtime/core/refuse.h"
#include "runtime/device/queue.h"

namespace raglan::test {
namespace {

/// UBSan's check of this cast would need the GPU library, which some test programs do not link.
__attribute__((no_sanitize("vptr"))) gpu::Driver& driver_of(const Context& context) {
  return static_cast<gpu::Queue&>(ContextInternals::queue(context)).driver;
}

/// Takes each allocation straight from the driver. The library's own allocator rounds sizes up and reuses
/// blocks, which would hide a small overrun or a missing store from the mock and from `compute-sanitizer`.
class ExactAllocator final : public Allocator {
 public:
  explicit ExactAllocator(const Context& context) : driver_(driver_of(context)) {}

  void* allocate(std::size_t bytes, std::size_t /*alignment*/) noexcept override {
    const Result<void*> memory = guarded("", [&] { return driver_.allocate(bytes); });
    return memory ? *memory : nullptr;
  }

  void deallocate(void* memory, std::size_t /*bytes*/, std::size_t /*alignment*/) noexcept override {
    driver_.wait_for_all();
    driver_.free(memory);
  }

 private:
  gpu::Driver& driver_;
};

}  // namespace

const Context& tested_context() {
  static const Context context = [] {
    const char* name = std::getenv("RAGLAN_TEST_DEVICE");
    const Device device = name == nullptr ? Device() : *device_named(name);
    Context plain = *Context::make({.device = device});
    if (device.kind != DeviceKind::cuda) return plain;
    return *Context::make({.device = device, .allocator = std::make_shared<ExactAllocator>(plain)});
  }();
  return context;
}

}  // namespace raglan::test
