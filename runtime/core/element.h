// Single elements on the host: attribute values on their way to a kernel, and values being printed.
#pragma once

#include <raglan/dtype.h>
#include <raglan/scalar.h>

#include <cstdint>
#include <string_view>

#include "runtime/core/arithmetic.h"

namespace raglan {

/// What becomes of a finite value that is too large for a float dtype.
enum class Overflow { refused, infinite };

/// A number in a dtype.
struct Element {
  Scalar given;
  std::uint64_t bits;  ///< As a tensor stores it, in the low bytes.
};

/// Rounds `value` to a float dtype; an integer dtype must hold it exactly. `name` is for the refusal.
Element to_element(std::string_view name, const Scalar& value, DType dtype, Overflow overflow);

/// Exact, even between a large integer and a float.
long double exact_value(const Scalar& number);

Scalar read_element(const void* element, DType dtype);
void write_element(void* element, DType dtype, std::uint64_t bits);

}  // namespace raglan
