// The choices that the row_moves kernels offer, by which host code picks a variant.
#pragma once

#include <cstdint>

namespace raglan {

enum class StepMove : std::uint8_t { out_of_batch, into_batch };

/// How `locate_rows` maps its groups of rows: as runs, as time steps, or to the number of the group itself.
enum class RowMap : std::uint8_t { by_runs, by_steps, sequence_ids };

/// What each output row of a sequence holds:
/// - `reversed`: the input row at the same distance from the sequence's other end;
/// - `repeated`: the input row whose index is the sequence's;
/// - `numbered`: its own position in the sequence;
/// - `windows`: the input's elements from that row on.
enum class SequenceMap : std::uint8_t { reversed, repeated, numbered, windows };

/// What `spread_rows` makes of a row, from its own `x` and `g` and from its sequence's `a` and `b`:
/// - `chosen`: b where the `int32` a is the row's number, and otherwise 0;
/// - `centered`: (x - a) b;
/// - `softmax`: x (g - a);
/// - `log_softmax`: g - exp(x) a;
/// - `projected`: (g - x a) / b.
enum class Spread : std::uint8_t { chosen, centered, softmax, log_softmax, projected };

}  // namespace raglan
