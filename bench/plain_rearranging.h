// Plain loops that move the rows of sequences.
#pragma once

#include "bench/plain_loops.h"

namespace raglan::bench::plain {

struct Sequences {
  const float* rows;
  Indices offsets;
  Size width;

  [[nodiscard]] Size count() const { return std::ssize(offsets) - 1; }
  [[nodiscard]] Size length(Size s) const { return offsets[s + 1] - offsets[s]; }
  [[nodiscard]] const float* begin(Size s) const { return rows + offsets[s] * width; }
};

void reverse(Sequences x, float* out);
void pad(Sequences x, Size steps, float* out);
/// The rows of `x` are padded, and its offsets are those of `out`.
void unpad(Sequences x, Size steps, float* out);
/// `x` has one row for each sequence of `out`.
void expand_rows(Sequences x, float* out);
void repeat_twice(Sequences x, float* out);
void join(Sequences x, Sequences y, float* out);
void first_halves(Sequences x, float* out);
void split(Sequences x, const bool* mask, float* out_true, float* out_false);
/// `x` is `out` with the true side's sequences first.
void merge(Sequences x, const bool* mask, Size true_rows, float* out);
void mask(Indices lengths, Size steps, float* out);

}  // namespace raglan::bench::plain
