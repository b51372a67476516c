// The parameters that the random initializers compute on the host, and pass to the CPU or GPU kernels.
#pragma once

#include <raglan/dtype.h>
#include <raglan/tensor.h>

#include <array>

#include "generators/kernels/random/constants.h"

namespace raglan::init {

/// The lowest and highest values of a float dtype within `least..most`. Kernels clamp to them, so that
/// rounding cannot take a value out of the range.
struct StoredRange {
  StoredRange(DType dtype, double least, double most);

  double low, high;  ///< `low` is above `high` if the dtype has no value in the range.
};

/// A proposal for rejection sampling. A sample e from `distribution` gives the value `shift + scale * e`. The
/// sample is rejected outside `least..most`, and otherwise accepted with probability
/// `exp(log_accept[0] + log_accept[1] e + log_accept[2] e^2)`.
struct Proposal {
  Distribution distribution;
  double shift, scale, least, most;
  std::array<double, 3> log_accept;
};

}  // namespace raglan::init

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void draw(const Context& context, Distribution distribution, std::uint64_t seed, double scale,
                        init::StoredRange range, const Tensor& out);
[[gnu::weak]] void draw_until_accepted(const Context& context, const init::Proposal& proposal,
                                       std::uint64_t seed, init::StoredRange range, const Tensor& out);

}  // namespace raglan::gpu
