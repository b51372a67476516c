#include <bit>
#include <mutex>
#include <unordered_map>

#include "runtime/device/cuda_api.h"
#include "runtime/device/driver.h"

namespace raglan::gpu {
namespace {

using cuda::Address;
using cuda::Handle;

std::string describe(const cuda::Api& api, cuda::Result error) {
  const char* name = nullptr;
  const char* text = nullptr;
  const bool known = api.error_name.function(error, &name) == cuda::success &&
                     api.error_text.function(error, &text) == cuda::success;
  return known ? format("{} ({})", text, name) : format("error {}", error);
}

const cuda::Api& api() {
  static const cuda::Api loaded = [] {
    const char* const needed = "NVIDIA's driver";
    const auto made = load_api<cuda::Api>(open_library("libcuda.so.1", needed), needed);
    if (const cuda::Result error = made.init.function(0); error != cuda::success) {
      refuse(StatusCode::unsupported, "NVIDIA's driver does not start: {}", describe(made, error));
    }
    return made;
  }();
  return loaded;
}

void check(const char* function, cuda::Result error) {
  if (error == cuda::success) return;
  refuse(error == cuda::out_of_memory ? StatusCode::out_of_memory : StatusCode::device_error, "{} failed: {}",
         function, describe(api(), error));
}

void call(const auto& symbol, auto... arguments) { check(symbol.name, symbol.function(arguments...)); }

Address address_of(const void* memory) { return std::bit_cast<Address>(memory); }

int device_at(int index) {
  int device = 0;
  call(api().device_at, &device, index);
  return device;
}

/// Makes a CUDA context current for a scope, and then restores the thread's own. If the push fails, every
/// call made through this object fails with that error.
class ScopedContext {
 public:
  ScopedContext(const cuda::Api& api, Handle context) noexcept
      : api_(api), pushed_(api_.push_context.function(context)) {}
  ScopedContext(const ScopedContext&) = delete;
  ScopedContext& operator=(const ScopedContext&) = delete;
  ~ScopedContext() {
    Handle popped = nullptr;
    if (ok()) api_.pop_context.function(&popped);
  }

  [[nodiscard]] bool ok() const { return pushed_ == cuda::success; }

  // NOLINTNEXTLINE(modernize-use-nodiscard): clean-up code ignores failures.
  cuda::Result attempt(const auto& symbol, auto... arguments) const {
    return ok() ? symbol.function(arguments...) : pushed_;
  }
  void operator()(const auto& symbol, auto... arguments) const {
    check(ok() ? symbol.name : api_.push_context.name, attempt(symbol, arguments...));
  }

 private:
  const cuda::Api& api_;
  cuda::Result pushed_;
};

/// Works in the device's primary context, which the CUDA runtime, and so PyTorch and other libraries, also
/// use.
class CudaDriver final : public Driver {
 public:
  explicit CudaDriver(int index) : index_(index) {
    int major = 0;
    call(api_.device_attribute, &major, cuda::capability_major, device_at(index));
    if (major < cuda::min_capability_major) {
      refuse(StatusCode::unsupported, "it has compute capability {}, but the kernels need {} or more", major,
             cuda::min_capability_major);
    }
    call(api_.retain_primary, &context_, device_at(index));
  }

  Stream checked_stream(Stream stream) override {
    const auto number = std::bit_cast<std::uintptr_t>(stream);
    if (number == 0 || number == cuda::legacy_stream) return nullptr;
    if (number == cuda::per_thread_stream) {
      refuse(StatusCode::unsupported,
             "stream is the per-thread default stream, which differs from thread to thread; make a stream");
    }
    Handle owner = nullptr;
    current()(api_.stream_context, stream, &owner);
    if (owner != context_) {
      refuse(StatusCode::invalid_argument, "stream is not in the primary context of cuda:{}", index_);
    }
    return stream;
  }

  bool is_capturing(Stream stream) override {
    int status = cuda::not_capturing;
    // The default stream cannot be captured.
    if (stream != nullptr) current()(api_.capture_status, stream, &status);
    return status != cuda::not_capturing;
  }

  bool holds(const void* address) override {
    int index = -1;
    current().attempt(api_.pointer_attribute, &index, cuda::pointer_device_ordinal, address_of(address));
    return index == index_;
  }

  void* allocate(std::size_t bytes) override {
    Address memory = 0;
    return try_allocate(api_.allocate, &memory, bytes) ? std::bit_cast<void*>(memory) : nullptr;
  }
  void* allocate_pinned(std::size_t bytes) override {
    void* memory = nullptr;
    return try_allocate(api_.allocate_pinned, &memory, bytes, 0) ? memory : nullptr;
  }
  // These fail once the driver has shut down, and then there is nothing to free.
  void free(void* memory) noexcept override { current().attempt(api_.free, address_of(memory)); }
  void free_pinned(void* memory) noexcept override { current().attempt(api_.free_pinned, memory); }

  void upload(Stream stream, void* to, const void* from, std::size_t bytes) override {
    current()(api_.upload, address_of(to), from, bytes, stream);
  }
  void download(Stream stream, void* to, const void* from, std::size_t bytes) override {
    current()(api_.download, to, address_of(from), bytes, stream);
  }
  void copy(Stream stream, void* to, const void* from, std::size_t bytes) override {
    current()(api_.copy, address_of(to), address_of(from), bytes, stream);
  }

  void launch(Stream stream, const Dispatch& dispatch) override {
    std::array<void*, Dispatch::max_arguments> arguments{};
    for (std::size_t i = 0; i < dispatch.layout.size(); ++i) {
      arguments.at(i) = const_cast<std::uint64_t*>(dispatch.arguments + i);
    }
    const auto [x, y, z] = dispatch.threads;
    current()(api_.launch, function_of(dispatch), dispatch.blocks, 1, 1, x, y, z, dispatch.shared_bytes,
              stream, arguments.data(), nullptr);
  }

  void wait_for_event(Stream stream, Event event) override {
    current()(api_.wait_in_stream, stream, event, 0);
  }

  Event record_event(Stream stream) override {
    Event event = nullptr;
    current()(api_.make_event, &event, cuda::event_without_timing);
    const cuda::Result error = current().attempt(api_.record_event, event, stream);
    if (error != cuda::success) destroy_event(event);
    check(api_.record_event.name, error);
    return event;
  }
  bool is_complete(Event event) override {
    const cuda::Result state = current().attempt(api_.query_event, event);
    if (state != cuda::not_ready) check(api_.query_event.name, state);
    return state == cuda::success;
  }
  void destroy_event(Event event) noexcept override { current().attempt(api_.destroy_event, event); }

  void wait_for(Stream stream) override { current()(api_.wait_for_stream, stream); }
  void wait_for_all() noexcept override { current().attempt(api_.wait_for_context); }

 private:
  [[nodiscard]] ScopedContext current() const { return {api_, context_}; }

  bool try_allocate(const auto& symbol, auto... arguments) const {
    const cuda::Result error = current().attempt(symbol, arguments...);
    if (error != cuda::out_of_memory) check(symbol.name, error);
    return error == cuda::success;
  }

  Handle function_of(const Dispatch& dispatch) {
    const std::scoped_lock lock(mutex_);
    Handle& function = functions_[dispatch.ptx];
    if (function == nullptr) current()(api_.find_function, &function, compile(dispatch), dispatch.name);
    return function;
  }

  [[nodiscard]] Handle compile(const Dispatch& dispatch) const {
    std::array<char, 1024> log{};
    std::array options{cuda::jit_max_registers, cuda::jit_error_log, cuda::jit_error_log_bytes};
    // The driver takes numeric options as pointer values.
    std::array values{std::bit_cast<void*>(std::uintptr_t{cuda::register_cap}),
                      static_cast<void*>(log.data()), std::bit_cast<void*>(log.size() - 1)};
    Handle module = nullptr;
    const cuda::Result error = current().attempt(api_.load_module, &module, dispatch.ptx, options.size(),
                                                 options.data(), values.data());
    if (error != cuda::success && log[0] != 0) {
      refuse(StatusCode::device_error, "the driver cannot compile {}: {}", dispatch.name, log.data());
    }
    check(api_.load_module.name, error);
    return module;
  }

  const cuda::Api& api_ = api();
  int index_;
  Handle context_ = nullptr;
  std::mutex mutex_;
  std::unordered_map<const char*, Handle> functions_;
};

}  // namespace

std::vector<DeviceInfo> cuda_devices() {
  int count = 0;
  call(api().device_count, &count);
  std::vector<DeviceInfo> devices;
  for (int index = 0; index < count; ++index) {
    std::array<char, 256> name{};
    std::size_t bytes = 0;
    call(api().device_name, name.data(), static_cast<int>(name.size()) - 1, device_at(index));
    call(api().device_memory, &bytes, device_at(index));
    devices.push_back({{DeviceKind::cuda, index}, name.data(), static_cast<std::int64_t>(bytes)});
  }
  return devices;
}

std::unique_ptr<Driver> open_cuda(int index) { return std::make_unique<CudaDriver>(index); }

}  // namespace raglan::gpu
