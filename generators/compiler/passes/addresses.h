// A buffer's indices reach only 2^31 rows from one base. These reach rows that lie anywhere on the host, such
// as in two tensors, so that a kernel can gather its operand as it goes.
#pragma once

#include <Halide.h>

namespace raglan::gen {

/// Element `index` of the array of `type` at `address`, which is a `uint64`. Neither may vary across a
/// vector.
Halide::Expr element_at(const Halide::Type& type, const Halide::Expr& address, const Halide::Expr& index);

/// Makes each of those a load.
void add_address_pass(const Halide::Pipeline& pipeline);

/// Returns the address of the buffer's first element as a `uint64`, so that a schedule can test its
/// alignment.
Halide::Expr address_of(const Halide::OutputImageParam& buffer);

}  // namespace raglan::gen
