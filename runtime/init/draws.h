// What the random initializers share.
#pragma once

#include "runtime/init/kind.h"

namespace raglan::init {

/// The values of a float dtype that lie in a range. Kernels clamp to them, so that rounding cannot leave it.
struct StoredRange {
  StoredRange(DType dtype, double least, double most);

  double low, high;  ///< `low` is above `high` if there are none.
};

/// `name` is what a refusal calls the number.
Fill uniform_draws(std::string_view name, double scale, const Request& request);
Fill normal_draws(std::string_view name, double sigma, const Request& request);

}  // namespace raglan::init
