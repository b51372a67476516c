#pragma once

#include <array>
#include <utility>

#include "runtime/dispatch/loop_nest.h"
#include "runtime/dispatch/range_check.h"

namespace raglan {

/// The bit patterns of the scalars that a kernel's formula reads with `Operands::constant`.
using Constants = std::array<std::uint64_t, 3>;

/// A type-erased elementwise kernel, so that one routine can launch kernels with any number of operands.
class ElementwiseKernel : public HostKnobs {
 public:
  /// The inputs and then the outputs.
  using Buffers = std::array<halide_buffer_t*, LoopNest::max_operands>;

  template <class Args>
  ElementwiseKernel(const Kernel<Args>& kernel) : HostKnobs(kernel) {
    set_cpu(kernel.entry);
  }
  template <class Args>
  ElementwiseKernel(const gpu::Kernel<Args>& kernel) : HostKnobs() {
    set_gpu(kernel.entry, kernel.variant);
  }
  template <class Args>
  ElementwiseKernel(const DeviceKernel<Args>& kernel) : HostKnobs(kernel) {
    set_cpu(kernel.entry);
    set_gpu(kernel.gpu.entry, kernel.gpu.variant);
  }

  [[nodiscard]] std::size_t operands() const { return operands_; }

  void operator()(const Buffers& buffers, const Constants& constants, bool in_place) const {
    call_cpu_(cpu_, buffers, constants, in_place);
  }
  void enqueue(gpu::Launch* launch, const Buffers& buffers, const Constants& constants) const {
    call_gpu_(gpu_, buffers, constants, false, launch, variant_);
  }

 private:
  using AnyFunction = void (*)();
  template <class... Leading>
  using Caller = void (*)(AnyFunction, const Buffers&, const Constants&, bool, Leading...);

  /// Casts `entry` back to its real type, and passes it the first `count` buffers as separate arguments.
  template <class Entry, std::size_t count, class... Leading>
  static void call(AnyFunction entry, const Buffers& buffers, const Constants& constants, bool in_place,
                   Leading... leading) {
    static_assert(count <= LoopNest::max_operands, "raise LoopNest::max_operands");
    [&]<std::size_t... index>(std::index_sequence<index...>) {
      reinterpret_cast<Entry>(entry)(leading..., constants[0], constants[1], constants[2], in_place,
                                     buffers[index]...);
    }(std::make_index_sequence<count>());
  }

  template <class... Buffer>
  void set_cpu(int (*entry)(std::uint64_t, std::uint64_t, std::uint64_t, bool, Buffer...)) {
    operands_ = sizeof...(Buffer);
    cpu_ = reinterpret_cast<AnyFunction>(entry);
    call_cpu_ = call<decltype(entry), sizeof...(Buffer)>;
  }

  template <class... Buffer>
  void set_gpu(int (*entry)(gpu::Launch*, int, std::uint64_t, std::uint64_t, std::uint64_t, bool, Buffer...),
               int variant) {
    operands_ = sizeof...(Buffer);
    gpu_ = reinterpret_cast<AnyFunction>(entry);
    call_gpu_ = call<decltype(entry), sizeof...(Buffer), gpu::Launch*, int>;
    variant_ = variant;
  }

  AnyFunction cpu_ = nullptr, gpu_ = nullptr;
  Caller<> call_cpu_ = nullptr;
  Caller<gpu::Launch*, int> call_gpu_ = nullptr;
  int variant_ = 0;
  std::uint32_t operands_ = 0;
};

/// The tensors may have any strides and any size. The outputs all have the same shape, and the inputs are
/// broadcast to it.
struct ElementwiseCall {
  Operands inputs;
  /// If there is only one output, it may be the same tensor as an input.
  Operands outputs;
  Constants constants{};
  ErrorFlag error_flag{};
};

void map_elements(const Context& context, const ElementwiseKernel& kernel, const ElementwiseCall& call);

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void map_elements(const Context& context, const ElementwiseKernel& kernel,
                                const ElementwiseCall& call);

}  // namespace raglan::gpu
