// Halide indexes a buffer from one base, with indices below 2^31. These functions reach rows at any address
// on the host, even in different tensors, so that a kernel can gather its operand as it computes.
#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Returns element `index` of the array of `type` at `address`, which is a `uint64`. Neither the address nor
/// the index may vary across the lanes of a vector.
Halide::Expr element_at(const Halide::Type& type, const Halide::Expr& address, const Halide::Expr& index);

/// Turns each `element_at` into a load. Lowering throws if the pipeline has none.
void add_address_pass(const Halide::Pipeline& pipeline);

/// Returns the address of the buffer's first element as a `uint64`, so that a schedule can test its
/// alignment.
Halide::Expr address_of(const Halide::OutputImageParam& buffer);

}  // namespace raglan::gen
