// Plain loops that read or make ids.
#pragma once

#include "bench/plain_rearranging.h"

namespace raglan::bench::plain {

void positions(Indices offsets, Size* out);
void enumerate(Indices ids, Indices offsets, Size size, Size* out);
// These two write the new offsets too.
void erase(Indices ids, Indices offsets, Indices tokens, Size* out, Size* out_offsets);
void ctc_align(Indices ids, Indices offsets, Size* out, Size* out_offsets);
void scatter(Sequences x, Indices index, const float* updates, float* out);
/// The rows of `table` are for ids, and its offsets are those of the bags.
void bag_sums(Sequences table, Indices ids, float* out);
void bag_maxima(Sequences table, Indices ids, float* out);
void viterbi(Sequences x, const float* transition, Size* out);

}  // namespace raglan::bench::plain
