// What initializers work out on the host, for the kernels of any device.
#pragma once

#include <raglan/dtype.h>
#include <raglan/tensor.h>

#include <array>

#include "generators/kernels/random/constants.h"

namespace raglan::init {

/// The values of a float dtype that lie in a range. Kernels clamp to them, so that rounding cannot leave it.
struct StoredRange {
  StoredRange(DType dtype, double least, double most);

  double low, high;  ///< `low` is above `high` if there are none.
};

/// A draw e stands for the value `shift + scale * e`. It is accepted if it lies in `least..most`, and then
/// with the chance `exp(odds[0] + odds[1] e + odds[2] e^2)`.
struct Proposal {
  Distribution distribution;
  double shift, scale, least, most;
  std::array<double, 3> odds;
};

}  // namespace raglan::init

namespace raglan::gpu {

[[gnu::weak]] void draw(const Context& context, Distribution distribution, std::uint64_t seed, double scale,
                        init::StoredRange range, const Tensor& out);
[[gnu::weak]] void draw_until_accepted(const Context& context, const init::Proposal& proposal,
                                       std::uint64_t seed, init::StoredRange range, const Tensor& out);

}  // namespace raglan::gpu
