// How the host calls compiled kernels.
#pragma once

#include <HalideRuntime.h>
#include <raglan/dtype.h>

#include <array>
#include <cstdint>
#include <span>
#include <type_traits>

#include "runtime/dispatch/cpu_features.h"
#include "runtime/dispatch/host_knobs.h"

namespace raglan {

// `Args` is the struct that "kernels/NAME.h" declares. It has a member for each argument of the generator, so
// a call names its arguments: `kernel({.x = rows.buffer(), .out = results.buffer()})`. The build treats a
// missing argument as an error.

/// One compiled variant of a kernel for the CPU. It is serial, never allocates and cannot fail.
template <class Args>
struct Kernel : HostKnobs {
  Args::template Entry<> entry;

  void operator()(const Args& args) const { args.pass_to(entry); }
};

namespace gpu {

struct Launch;

/// One compiled variant of a kernel for a GPU, which a `Launcher` runs. Its buffers hold device addresses.
template <class Args>
struct Kernel {
  Args::template Entry<Launch*, int> entry;
  int variant;

  void enqueue(Launch* launch, const Args& args) const { args.pass_to(entry, launch, variant); }
};

}  // namespace gpu

/// A kernel that has a CPU schedule and a GPU schedule.
template <class Args>
struct DeviceKernel : Kernel<Args> {
  gpu::Kernel<Args> gpu;

  /// For a case that the CPU has a better kernel for.
  void replace_cpu_code(const Kernel<Args>& other) { Kernel<Args>::operator=(other); }
};

/// A kernel's view of memory, with sizes and strides in elements. It is made as an argument, and lives for
/// one call.
class Buffer {
 public:
  struct Dimension {
    std::int64_t extent;
    std::int64_t stride;
    std::int64_t first = 0;  ///< The index of the element at `data`.
  };

  /// Tensor data. Kernels take it as unsigned integers of the element's size.
  Buffer(const void* data, int element_size, Dimension columns, Dimension rows)
      : Buffer(data, word(element_size), 2, columns, rows) {}
  Buffer(const void* data, int element_size, Dimension columns, Dimension rows, Dimension planes)
      : Buffer(data, word(element_size), 3, columns, rows, planes) {}
  Buffer(const void* data, int element_size, std::int64_t count)
      : Buffer(data, word(element_size), 1, {count, 1}) {}

  /// A typed array, such as a plan's offsets.
  template <class T>
  Buffer(std::span<T> values) : Buffer(values, 0, std::ssize(values)) {}
  /// Elements `begin..end-1` of such an array, which keep their original indices.
  template <class T>
  Buffer(std::span<T> values, std::int64_t begin, std::int64_t end)
      : Buffer(values.data() + begin, type_of<T>(), 1, {end - begin, 1, begin}) {}
  /// An array whose indices start at `first`.
  template <class T>
  static Buffer starting_at(std::int64_t first, std::span<T> values) {
    return {values.data(), type_of<T>(), 1, {std::ssize(values), 1, first}};
  }
  template <class T>
  static Buffer rows_of(const T* data, Dimension columns, Dimension rows) {
    return {data, type_of<T>(), 2, columns, rows};
  }
  template <class T>
  static Buffer planes_of(const T* data, Dimension columns, Dimension rows, Dimension planes) {
    return {data, type_of<T>(), 3, columns, rows, planes};
  }
  template <class T>
  static Buffer scalar(T& value) {
    return {&value, type_of<T>(), 0, {}};
  }

  Buffer(const Buffer&) = delete;
  Buffer& operator=(const Buffer&) = delete;

  operator halide_buffer_t*() { return &buffer_; }
  /// Points the buffer at other memory with the same layout, for kernel calls so short that building a new
  /// buffer would be a noticeable cost.
  halide_buffer_t* rebind(std::byte* data) {
    buffer_.host = reinterpret_cast<std::uint8_t*>(data);
    return &buffer_;
  }

 private:
  Buffer(const void* data, halide_type_t type, int rank, Dimension first, Dimension second = {0, 0, 0})
      : dimensions_{narrowed(first), narrowed(second)} {
    buffer_.host = static_cast<std::uint8_t*>(const_cast<void*>(data));
    buffer_.type = type;
    buffer_.dimensions = rank;
    buffer_.dim = dimensions_.data();
  }

  Buffer(const void* data, halide_type_t type, int rank, Dimension first, Dimension second, Dimension third)
      : Buffer(data, type, rank, first, second) {
    dimensions_[2] = narrowed(third);
  }

  static halide_type_t word(int bytes) { return {halide_type_uint, static_cast<std::uint8_t>(8 * bytes)}; }
  template <class T>
  static halide_type_t type_of() {
    return halide_type_of<std::remove_const_t<T>>();
  }
  static halide_dimension_t narrowed(Dimension dimension) {
    return {static_cast<std::int32_t>(dimension.first), static_cast<std::int32_t>(dimension.extent),
            static_cast<std::int32_t>(dimension.stride)};
  }

  std::array<halide_dimension_t, 3> dimensions_;
  halide_buffer_t buffer_{};
};

// What the generated "kernels/NAME.h" headers use to pick a variant.

/// A variant's code for one instruction set.
template <class Code>
struct IsaBuild {
  cpu::Features needs;
  decltype(Code::entry) entry;
};

[[noreturn]] void refuse_old_cpu();
[[noreturn]] void refuse_missing_variant(const char* kernel);

/// The first of `builds` that this CPU can run. `knobs` has a row for each build.
template <class Code>
Code select_isa(std::span<const IsaBuild<Code>> builds, const HostKnobs* knobs) {
  for (const IsaBuild<Code>& build : builds) {
    if (cpu::can_run(build.needs)) return {*knobs, build.entry};
    ++knobs;
  }
  refuse_old_cpu();
}

constexpr int variant_number(auto... keys) {
  int number = 0;  // NOLINT(misc-const-correctness): a kernel may have no keys.
  ((number = number * 16 + static_cast<int>(keys)), ...);
  return number;
}

}  // namespace raglan
