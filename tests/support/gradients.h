// Checks an operator's gradients against finite differences.
#pragma once

#include <functional>

#include "tests/support/device.h"
#include "tests/support/expect.h"

namespace raglan::test {

/// The call with its tensors on the host.
registry::Call call_of(const Case& call);

/// Gives each float output a seeded gradient, and returns the call after its forward and backward passes. The
/// gradients are small multiples of 1/8, so they are the same in every dtype.
registry::Call differentiated(const std::string& op, registry::Call call,
                              const Context& context = tested_context());

/// The call with each float input converted to `dtype`.
Case with_floats_as(DType dtype, Case call);

/// Computes the outputs of a call whose floats are `float64`.
using Reference = std::function<Arguments(const Case&)>;

/// Compares the gradient of each float input with central differences of `reference`, in random directions.
/// The allowed error is `relative` to the sum of the terms' magnitudes. Without a `reference` the operator
/// itself is used. A direction in which the reference is not finite is skipped, but not all may be.
void expect_true_gradients(const Case& call, double relative, const Reference& reference = {});

}  // namespace raglan::test
