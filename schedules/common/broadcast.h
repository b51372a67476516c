#pragma once

namespace raglan::schedules {

/// Which broadcasts along a row get a vectorized GPU program: of any one operand, or only of the last.
/// `_or_none` adds a program for no broadcast. Other cases run the scalar program.
enum class Broadcast { any_or_none, last_or_none, last };

}  // namespace raglan::schedules
