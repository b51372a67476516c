// Small rules that the generators share with the host.
#pragma once

#include <raglan/dtype.h>

#include <cstdint>

namespace raglan {

/// The dtype that arithmetic on `dtype` is done in.
constexpr DType computed_in(DType dtype) {
  return dtype == DType::float16 || dtype == DType::bfloat16 ? DType::float32 : dtype;
}

constexpr std::int64_t parts_in(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }
constexpr std::int64_t rounded_up(std::int64_t count, std::int64_t unit) {
  return parts_in(count, unit) * unit;
}

}  // namespace raglan
