// Enums that select a variant of the row_moves kernels.
#pragma once

#include <cstdint>

namespace raglan {

/// Whether time steps are copied out of a ragged batch or into it.
enum class StepMove : std::uint8_t { out_of_batch, into_batch };

/// What `locate_rows` writes for row i of group g:
/// - `by_runs`: starts(g) + i, where each group is a run of consecutive rows;
/// - `by_steps`: starts(i) + g, where each group is a time step;
/// - `sequence_ids`: g.
enum class RowMap : std::uint8_t { by_runs, by_steps, sequence_ids };

/// What each output row of a sequence holds:
/// - `reversed`: the input row at the same distance from the sequence's other end;
/// - `repeated`: input row s, if this is sequence s;
/// - `numbered`: its own position in the sequence;
/// - `windows`: as many of the input's elements as fill the row, starting at that row.
enum class SequenceMap : std::uint8_t { reversed, repeated, numbered, windows };

/// The formula by which `spread_rows` computes a row of a gradient. `x` and `g` have a value for each row,
/// such as a forward result and its gradient. `a` and `b` have one for each sequence, such as a sum.
/// - `chosen`: b where the `int32` a is the row's number, and otherwise 0;
/// - `centered`: (x - a) b;
/// - `softmax`: x (g - a);
/// - `log_softmax`: g - exp(x) a;
/// - `projected`: (g - x a) / b.
enum class Spread : std::uint8_t { chosen, centered, softmax, log_softmax, projected };

}  // namespace raglan
