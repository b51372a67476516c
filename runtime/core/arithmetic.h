// Integer division that rounds up.
#pragma once

#include <cstdint>

namespace raglan {

constexpr std::int64_t parts_in(std::int64_t count, std::int64_t each) { return (count + each - 1) / each; }
constexpr std::int64_t rounded_up(std::int64_t count, std::int64_t unit) {
  return parts_in(count, unit) * unit;
}

}  // namespace raglan
