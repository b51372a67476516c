// Halide's own AMX support matches one tile of sums at a time. That needs two loads for each product, and
// leaves the tile unit waiting for its one accumulator.
#pragma once

#include <Halide.h>

#include <string>

namespace raglan::gen {

/// A tile holds this many rows, and each row holds this many words.
inline constexpr int amx_tile_size = 16;

/// Computes the Func `sums` in blocks of up to 2 x 2 tiles, which share their loads. `max_panels` is the
/// width of a block, 1 or 2.
///
/// The Func must start at 0 and have one update, with a `dot_int8_uint8` or a `dot_bfloat16`. The update's
/// loops, from the outside in, must run over panels, up to 32 rows, a multiple of 16 words of K, and a
/// vector of 16 columns. Tiles are always whole, so both `sums` and x need memory up to the next multiple of
/// 16 rows. Lowering throws if it does not find those loops.
void add_amx_pass(const Halide::Pipeline& pipeline, const std::string& sums, int max_panels);

}  // namespace raglan::gen
