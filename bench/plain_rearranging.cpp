#include "bench/plain_rearranging.h"

#include <algorithm>

namespace raglan::bench::plain {
namespace {

float* append(Sequences x, Size s, float* out) { return std::copy(x.begin(s), x.begin(s + 1), out); }

}  // namespace

void reverse(Sequences x, float* out) {
  for (Size s = 0; s < x.count(); ++s) {
    if (x.width == 1) {
      out = std::reverse_copy(x.begin(s), x.begin(s + 1), out);
      continue;
    }
    for (Size row = x.length(s) - 1; row >= 0; --row) {
      out = std::copy_n(x.begin(s) + row * x.width, x.width, out);
    }
  }
}

void pad(Sequences x, Size steps, float* out) {
  for (Size s = 0; s < x.count(); ++s) {
    out = std::fill_n(append(x, s, out), (steps - x.length(s)) * x.width, 0.0F);
  }
}

void unpad(Sequences x, Size steps, float* out) {
  for (Size s = 0; s < x.count(); ++s) {
    out = std::copy_n(x.rows + s * steps * x.width, x.length(s) * x.width, out);
  }
}

void expand_rows(Sequences x, float* out) {
  for (Size s = 0; s < x.count(); ++s) {
    if (x.width == 1) {
      out = std::fill_n(out, x.length(s), x.rows[s]);
      continue;
    }
    for (Size left = x.length(s); left > 0; --left) out = std::copy_n(x.rows + s * x.width, x.width, out);
  }
}

void repeat_twice(Sequences x, float* out) { join(x, x, out); }

void join(Sequences x, Sequences y, float* out) {
  for (Size s = 0; s < x.count(); ++s) out = append(y, s, append(x, s, out));
}

void first_halves(Sequences x, float* out) {
  for (Size s = 0; s < x.count(); ++s) out = std::copy_n(x.begin(s), x.length(s) / 2 * x.width, out);
}

void split(Sequences x, const bool* mask, float* out_true, float* out_false) {
  for (Size s = 0; s < x.count(); ++s) {
    if (mask[s]) {
      out_true = append(x, s, out_true);
    } else {
      out_false = append(x, s, out_false);
    }
  }
}

void merge(Sequences x, const bool* mask, Size true_rows, float* out) {
  const float* in_true = x.rows;
  const float* in_false = x.rows + true_rows * x.width;
  for (Size s = 0; s < x.count(); ++s) {
    const float*& side = mask[s] ? in_true : in_false;
    out = std::copy_n(side, x.length(s) * x.width, out);
    side += x.length(s) * x.width;
  }
}

void mask(Indices lengths, Size steps, float* out) {
  for (const Size length : lengths) out = std::fill_n(std::fill_n(out, length, 1.0F), steps - length, 0.0F);
}

}  // namespace raglan::bench::plain
