// What the host and the generators must agree on. These fix the order of sums or what a kernel may read, so
// they are not knobs.
#pragma once

#include <cstdint>

#include "runtime/core/arithmetic.h"

namespace raglan {

enum class Reduction : std::uint8_t { sum, max, min, max_with_index, log_sum_exp };

/// Whether it rounds as it goes, so that the results of blocks are kept in a wider type.
constexpr bool accumulates(Reduction reduction) {
  return reduction == Reduction::sum || reduction == Reduction::log_sum_exp;
}

/// Whether a copy reads its input along the rows, or down the columns.
enum class CopyWalk : std::uint8_t { along_rows, transposing };

enum class StepMove : std::uint8_t { out_of_batch, into_batch };

/// Standard ones: `uniform` is on [-1, 1) and `unit` on (0, 1].
enum class Distribution : std::uint8_t { uniform, normal, unit, exponential };

/// How many elements a row has, if a window holds several whole rows.
enum class PackedWidth : std::uint8_t { none = 0, one = 1, two = 2, four = 4, eight = 8 };

/// How many windows of packed rows a softmax takes at a time. Four keep the CPU busier on long sequences.
enum class Windows : std::uint8_t { one = 1, four = 4 };

/// What a softmax writes.
enum class Weighing : std::uint8_t { weights, logarithms };

/// Whether attention is given all the keys of its queries, or one tile of them.
enum class Keys : std::uint8_t { all, some };

/// What a team on a GPU reads or writes: the rows of a tensor, or the results of blocks.
enum class TeamInput : std::uint8_t { rows, blocks };

/// What the groups of rows are that `locate_rows` is given.
enum class RowMap : std::uint8_t { by_runs, by_steps, owners };

/// What each row of a sequence becomes: the row as far from the other end, the row that has the sequence's
/// number, its own position, or the elements from that row on.
enum class Spread : std::uint8_t { reversed, repeated, numbered, windows };

enum class BagWeights : std::uint8_t { none, given };

/// How an id is looked for in a sorted list.
enum class Search : std::uint8_t { every, halving };

/// The bits that `mark_rows` gives a row.
inline constexpr int unlisted_mark = 1;
inline constexpr int changed_mark = 2;

/// What a product does with its sums. A `plain` one has whole panels, and no activation but `relu`.
enum class Epilogue : std::uint8_t { plain, any };

/// What a recurrent layer does with the sums of a step. The GRU that resets first takes `gru_reset`, and then
/// `gru_blend` after a second product.
enum class Cell : std::uint8_t { lstm, peephole_lstm, gru, gru_reset, gru_blend, plain };

/// In the order i f g o for an LSTM, and r z n for a GRU.
constexpr int gates_of(Cell cell) {
  return cell <= Cell::peephole_lstm ? 4 : cell == Cell::gru ? 3 : cell == Cell::gru_reset ? 2 : 1;
}

/// What a sum is divided by.
enum class Divisor : std::uint8_t { one, length, root_of_length };

/// A sequence is reduced in blocks of this many rows, counted from its start. The blocks' sums are then added
/// in float64, in order.
inline constexpr int block_rows = 256;

/// Rows within both of these limits are added in fours, and wider ones singly.
inline constexpr int narrow_columns = 32;
inline constexpr int narrow_bytes = 128;

/// Either way, a row is read up to the next multiple of this many elements.
inline constexpr int column_granule = 16;

/// Wider rows are reduced in panels of up to this many columns, whose totals fit in L1.
inline constexpr int panel_columns = 1024;

/// Rows of one element are read this many at a time.
inline constexpr int window_rows = 8;

/// A column is spread in windows of this many rows.
inline constexpr int spread_window = 16;

/// On the CPU the scores of a row's tags are padded to a multiple of this.
inline constexpr int tag_granule = 16;

/// The elements in a window of a softmax, and in a block of its packed rows.
inline constexpr int softmax_window = 16;
inline constexpr int softmax_packed_block = 2048;

/// A transposing copy takes at least this many rows and columns.
inline constexpr int transposed_block = 4;
inline constexpr int gpu_transposed_block = 32;

/// A sum over a whole tensor adds blocks of this many elements, each in this many lanes.
inline constexpr int flat_block_elements = 8192;
inline constexpr int flat_lanes = 16;

/// Squares of float64 that overflow, or sum to less than `tiny_squares`, are taken again at this scale or its
/// inverse. A factor under `tiny_factor` is applied as two square roots.
inline constexpr double squares_scale = 0x1p600;
inline constexpr double tiny_squares = 0x1p-900;
inline constexpr double tiny_factor = 0x1p-100;

/// A norm adds a row in float64, in this many lanes.
inline constexpr int norm_lanes = 16;
inline constexpr int gpu_norm_lanes = 64;

/// Random values are made this many at a time. It fixes which bits each index gets.
inline constexpr int draw_group = 64;

/// Gram-Schmidt removes this many vectors at a time, and adds a dot product in this many lanes.
inline constexpr int projection_block = 32;
inline constexpr int projection_lanes = 32;

/// A product's weights are read in panels of this many columns, and worked on in strips of a few panels.
inline constexpr int panel_lanes = 16;
inline constexpr int strip_columns = 4 * panel_lanes;

/// A product adds blocks of up to this many terms, each in one chain that starts at 0, and then adds the
/// blocks in order. A block of a convolution has whole taps, up to `block_taps` of them, or a part of one.
inline constexpr int product_block = 512;
inline constexpr int block_taps = 16;

/// Attention takes its keys in tiles, counted from the start of their sequence, and joins those in float64.
/// Its queries go in pieces, counted in the same way.
inline constexpr int attention_keys = 256;
inline constexpr int attention_queries = 128;
inline constexpr int gpu_attention_keys = 64;
inline constexpr int gpu_attention_queries = 16;

/// On a GPU the blocks of a product have this many terms, which keeps a block within the 32 kB that OpenCL
/// promises to share.
inline constexpr int gpu_tile_terms = 16;

/// Kernels that take any strides have this many dimensions on a GPU.
inline constexpr int gpu_rank = 4;

/// On a GPU a sequence of up to `strand_rows` is reduced by one thread for each column. A longer one goes, a
/// block at a time, to teams whose members take its rows in turn.
inline constexpr int team_members = 8;
inline constexpr int strand_rows = block_rows / team_members;

/// There a flat block is reduced in this many lanes.
inline constexpr int gpu_flat_lanes = 256;

}  // namespace raglan
