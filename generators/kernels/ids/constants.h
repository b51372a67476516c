// Constants that the ids kernels and their host code share. They fix the order of sums or what a kernel may
// read, so they are not tunable.
#pragma once

#include <cstdint>

namespace raglan {

/// How an id is looked for in a sorted list.
enum class Search : std::uint8_t { linear, binary };

/// The bits that `mark_rows` sets for a row: its id is not in the list, or differs from the id of the row
/// before.
inline constexpr int unlisted_mark = 1;
inline constexpr int changed_mark = 2;

}  // namespace raglan
