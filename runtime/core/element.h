// Converts single elements on the host: attribute values for kernels, and values to be printed.
#pragma once

#include <raglan/dtype.h>
#include <raglan/scalar.h>

#include <cstdint>
#include <string_view>

#include "runtime/core/arithmetic.h"
#include "runtime/core/internal_api.h"

namespace raglan {

/// What becomes of a finite value that is too large for a float dtype.
enum class Overflow { refused, infinite };

/// A number converted to a dtype.
struct Element {
  Scalar given;
  std::uint64_t bits;  ///< The value as a tensor stores it, in the low bytes.
};

/// Rounds `value` to a float dtype; an integer dtype must hold it exactly. `name` is used in the error
/// message.
RAGLAN_INTERNAL_API Element to_element(std::string_view name, const Scalar& value, DType dtype,
                                       Overflow overflow);

/// Whether the number was given as an integer, even one that is too large for `int64`.
inline bool is_int64_or_uint64(const Scalar& number) { return number.is_integer() || number.integer() != 0; }

/// The ends of a dtype's range, which for a float are the infinities.
Scalar lowest_of(DType dtype);
Scalar highest_of(DType dtype);

/// A long double holds any 64-bit integer or double, so the results compare exactly.
long double exact_value(const Scalar& number);

RAGLAN_INTERNAL_API Scalar read_element(const void* element, DType dtype);
void write_element(void* element, DType dtype, std::uint64_t bits);

}  // namespace raglan
