// What the random initializers share.
#pragma once

#include "runtime/init/kind.h"
#include "runtime/kernels/random/random.h"

namespace raglan::init {

/// `name` is the name of `scale` or `sigma` in error messages.
Fill uniform_draws(std::string_view name, double scale, const Request& request);
Fill normal_draws(std::string_view name, double sigma, const Request& request);

}  // namespace raglan::init
