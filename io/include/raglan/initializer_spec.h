// MXNet's text for an initializer: a name such as `xavier`, or JSON such as `["normal", {"sigma": 1}]`.
// Link `Raglan::io`.
#pragma once

#include <raglan/initializers.h>

#include <string>
#include <string_view>

namespace raglan::init {

/// Parses a spec. Names ignore case. The bare words `NaN`, `Infinity` and `-Infinity` are numbers, and 64-bit
/// integers stay exact. Initializers may nest 8 deep.
RAGLAN_API Result<Initializer> from_spec(std::string_view spec) noexcept;

/// Returns a spec with every option that is set. `Load` and `Custom` have no spec.
RAGLAN_API Result<std::string> to_spec(const Initializer& initializer) noexcept;

}  // namespace raglan::init
