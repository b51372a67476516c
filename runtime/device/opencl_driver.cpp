#include <unistd.h>

#include <algorithm>
#include <atomic>
#include <bit>
#include <cstdlib>
#include <map>
#include <mutex>
#include <unordered_map>

#include "runtime/device/driver.h"
#include "runtime/device/opencl_api.h"
#include "runtime/device/queue.h"

namespace raglan::gpu {
namespace {

using opencl::Handle;

const opencl::Api& api() {
  // An OpenCL implementation that is already loaded, such as Oclgrind's, takes precedence.
  static const auto loaded = load_api<opencl::Api>(dlsym(RTLD_DEFAULT, "clGetPlatformIDs") != nullptr
                                                       ? RTLD_DEFAULT
                                                       : open_library("libOpenCL.so.1", "OpenCL"),
                                                   "OpenCL");
  return loaded;
}

bool is_out_of_memory(opencl::Result error) {
  return error == opencl::allocation_failed || error == opencl::out_of_host_memory ||
         error == opencl::invalid_buffer_size;
}

void check(const char* function, opencl::Result error) {
  if (error == opencl::success) return;
  refuse(is_out_of_memory(error) ? StatusCode::out_of_memory : StatusCode::device_error,
         "{} failed with OpenCL's error {}", function, error);
}

void call(const auto& symbol, auto... arguments) { check(symbol.name, symbol.function(arguments...)); }

Handle make(const auto& symbol, auto... arguments) {
  opencl::Result error = opencl::success;
  const Handle made = symbol.function(arguments..., &error);
  check(symbol.name, error);
  return made;
}

template <class T>
T info_of(Handle device, unsigned name) {
  T value{};
  call(api().device_info, device, name, sizeof value, &value, nullptr);
  return value;
}

/// Lists platforms or devices. OpenCL reports an empty list as an error, so an error gives an empty result.
std::vector<Handle> listed_by(const auto& symbol, auto... arguments) {
  unsigned count = 0;
  if (symbol.function(arguments..., 0, nullptr, &count) != opencl::success || count == 0) return {};
  std::vector<Handle> handles(count);
  call(symbol, arguments..., count, handles.data(), nullptr);
  return handles;
}

/// The devices of every platform, GPUs first.
const std::vector<Handle>& all_devices() {
  static const auto* const all = [] {
    std::vector<Handle> devices;
    for (const Handle platform : listed_by(api().platforms)) {
      std::ranges::copy(listed_by(api().devices, platform, opencl::any_device), std::back_inserter(devices));
    }
    std::ranges::stable_partition(devices, [](Handle device) {
      return (info_of<opencl::Flags>(device, opencl::device_type) & opencl::gpu_device) != 0;
    });
    return new std::vector(devices);
  }();
  return *all;
}

/// OpenCL has no pointers into a buffer, but tensors need them. So each buffer is assigned a range of fake
/// addresses, above any that a CPU can access.
class AddressMap {
 public:
  struct Location {
    Handle buffer = nullptr;
    std::size_t offset = 0;
  };

  void* add(Handle buffer, std::size_t bytes) {
    constexpr std::size_t page = 4096;
    static std::atomic<std::uintptr_t> next = std::uintptr_t{1} << 57;
    const std::uintptr_t first = next.fetch_add((bytes / page + 2) * page);
    const std::scoped_lock lock(mutex_);
    ranges_[first] = {buffer, bytes};
    return std::bit_cast<void*>(first);
  }

  Handle remove(void* first) {
    const std::scoped_lock lock(mutex_);
    return ranges_.extract(std::bit_cast<std::uintptr_t>(first)).mapped().buffer;
  }

  /// The result has a null buffer if no buffer contains the address.
  Location find(const void* memory) {
    const auto address = std::bit_cast<std::uintptr_t>(memory);
    const std::scoped_lock lock(mutex_);
    const auto range = ranges_.lower_bound(address);
    if (range == ranges_.end() || address - range->first > range->second.bytes) return {};
    return {range->second.buffer, address - range->first};
  }

 private:
  struct Range {
    Handle buffer;
    std::size_t bytes;
  };

  std::mutex mutex_;
  std::map<std::uintptr_t, Range, std::greater<>> ranges_;
};

/// Owns one OpenCL context, with one command queue.
class OpenClDriver final : public Driver {
 public:
  explicit OpenClDriver(Handle device) : device_(device) {
    if (info_of<opencl::Flags>(device, opencl::device_double_features) == 0) {
      refuse(StatusCode::unsupported, "it has no float64, which the kernels need for long sums");
    }
    context_ = make(api_.make_context, nullptr, 1, &device, nullptr, nullptr);
    queue_ = make(api_.make_queue, context_, device, 0);
    previous_ = newest().exchange(this);
    drain_at_exit();
  }

  Stream checked_stream(Stream /*stream*/) override { return nullptr; }
  bool is_capturing(Stream /*stream*/) override { return false; }
  bool holds(const void* address) override { return addresses_.find(address).buffer != nullptr; }

  void* allocate(std::size_t bytes) override {
    opencl::Result error = opencl::success;
    const Handle buffer = api_.make_buffer.function(context_, opencl::read_write, bytes, nullptr, &error);
    if (is_out_of_memory(error)) return nullptr;
    check(api_.make_buffer.name, error);
    return addresses_.add(buffer, bytes);
  }
  void* allocate_pinned(std::size_t bytes) override { return std::malloc(bytes); }
  void free(void* memory) noexcept override {
    if (!is_drained_) api_.release_buffer.function(addresses_.remove(memory));
  }
  void free_pinned(void* memory) noexcept override { std::free(memory); }

  void upload(Stream /*stream*/, void* to, const void* from, std::size_t bytes) override {
    const auto [buffer, offset] = addresses_.find(to);
    enqueue(api_.write, buffer, 0, offset, bytes, from);
  }
  void download(Stream /*stream*/, void* to, const void* from, std::size_t bytes) override {
    const auto [buffer, offset] = addresses_.find(from);
    enqueue(api_.read, buffer, 0, offset, bytes, to);
  }
  void copy(Stream /*stream*/, void* to, const void* from, std::size_t bytes) override {
    const AddressMap::Location source = addresses_.find(from);
    const AddressMap::Location target = addresses_.find(to);
    enqueue(api_.copy, source.buffer, target.buffer, source.offset, target.offset, bytes);
  }

  void launch(Stream /*stream*/, const Dispatch& dispatch) override {
    const std::scoped_lock lock(mutex_);  // A kernel's arguments are state shared by all threads.
    Handle& kernel = kernels_[dispatch.opencl_c];
    if (kernel == nullptr) kernel = compile(dispatch);
    unsigned index = 0;
    const auto add = [&](std::size_t bytes, const void* value) {
      call(api_.set_argument, kernel, index++, bytes, value);
    };
    for (const std::uint64_t* argument = dispatch.arguments; const char kind : dispatch.layout) {
      if (kind == 'p') {
        const auto [buffer, offset] = addresses_.find(std::bit_cast<const void*>(*argument++));
        add(sizeof buffer, static_cast<const void*>(&buffer));
        add(sizeof offset, &offset);
      } else {
        add(kind - '0', argument++);
      }
    }
    add(std::max(dispatch.shared_bytes, 1), nullptr);

    std::array<std::size_t, 3> local{};
    std::ranges::copy(dispatch.threads, local.begin());
    const std::array global{local[0] * dispatch.blocks, local[1], local[2]};
    enqueue(api_.launch, kernel, 3, nullptr, global.data(), local.data());
  }

  void wait_for_event(Stream /*stream*/, Event /*event*/) override {}

  Event record_event(Stream /*stream*/) override {
    Event event = nullptr;
    call(api_.enqueue_marker, queue_, 0, nullptr, &event);
    api_.flush.function(queue_);
    return event;
  }
  bool is_complete(Event event) override {
    if (is_drained_) return true;
    std::int32_t status = 0;  // Counts down to 0 as the work progresses, and is negative after a failure.
    call(api_.event_info, event, opencl::event_status, sizeof status, &status, nullptr);
    return status <= 0;
  }
  void destroy_event(Event event) noexcept override {
    if (!is_drained_) api_.release_event.function(event);
  }

  void wait_for(Stream /*stream*/) override { call(api_.finish, queue_); }
  void wait_for_all() noexcept override {
    if (!is_drained_) api_.finish.function(queue_);
  }

 private:
  static std::atomic<OpenClDriver*>& newest() {
    static std::atomic<OpenClDriver*> driver;
    return driver;
  }

  /// A static context or tensor may be destroyed after the OpenCL library has shut down. The main thread's
  /// thread-locals are destroyed before any static, so a thread-local guard waits for the work and sets
  /// `is_drained_`. Later destructors then make no OpenCL calls.
  static void drain_at_exit() {
    struct ExitGuard {
      ~ExitGuard() {
        if (gettid() != getpid() || is_inherited(DeviceKind::opencl)) return;
        for (OpenClDriver* driver = newest(); driver != nullptr; driver = driver->previous_) {
          driver->wait_for_all();
          driver->is_drained_ = true;
        }
      }
    };
    thread_local const ExitGuard guard;
  }

  void enqueue(const auto& symbol, auto... arguments) {
    is_drained_ = false;
    call(symbol, queue_, arguments..., 0, nullptr, nullptr);
    drain_at_exit();
  }

  [[nodiscard]] Handle compile(const Dispatch& dispatch) const {
    const char* source = dispatch.opencl_c;
    const std::shared_ptr<void> program(make(api_.make_program, context_, 1, &source, nullptr),
                                        api_.release_program.function);
    const bool exact =
        (info_of<opencl::Flags>(device_, opencl::device_float_features) & opencl::exact_divide_and_root) != 0;
    const char* options = exact ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
    if (api_.build.function(program.get(), 1, &device_, options, nullptr, nullptr) != opencl::success) {
      std::string log(1 << 16, '\0');
      api_.build_info.function(program.get(), device_, opencl::build_log, log.size() - 1, log.data(),
                               nullptr);
      refuse(StatusCode::device_error, "the driver cannot compile {}: {}", dispatch.name, log.c_str());
    }
    return make(api_.make_kernel, program.get(), dispatch.name);
  }

  const opencl::Api& api_ = api();
  Handle device_;
  Handle context_ = nullptr, queue_ = nullptr;
  std::atomic<OpenClDriver*> previous_;
  std::atomic<bool> is_drained_;
  AddressMap addresses_;
  std::mutex mutex_;
  std::unordered_map<const char*, Handle> kernels_;
};

}  // namespace

std::vector<DeviceInfo> opencl_devices() {
  if (all_devices().empty()) {
    refuse(StatusCode::unsupported, "OpenCL is installed, but with no device's driver");
  }
  std::vector<DeviceInfo> devices;
  for (const Handle device : all_devices()) {
    devices.push_back({{DeviceKind::opencl, static_cast<int>(devices.size())},
                       info_of<std::array<char, 1024>>(device, opencl::device_name).data(),
                       info_of<std::int64_t>(device, opencl::device_memory)});
  }
  return devices;
}

std::unique_ptr<Driver> open_opencl(int index) {
  return std::make_unique<OpenClDriver>(all_devices()[index]);
}

}  // namespace raglan::gpu
