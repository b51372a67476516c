// Integer division that rounds up.
#pragma once

#include <cstdint>

namespace raglan {

constexpr std::int64_t ceil_div(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }
constexpr std::int64_t round_up(std::int64_t count, std::int64_t unit) {
  return ceil_div(count, unit) * unit;
}

}  // namespace raglan
