#pragma once

namespace raglan::schedules {

/// Which operand of an elementwise kernel is worth broadcasting along a row. A GPU has a vectorized program
/// for each such case, and any other case takes its scalar program.
enum class Broadcast { any_or_none, last_or_none, last };

}  // namespace raglan::schedules
