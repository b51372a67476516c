#include "bench/plain_ids.h"

#include <algorithm>
#include <functional>
#include <limits>
#include <numeric>
#include <vector>

namespace raglan::bench::plain {
namespace {

constexpr float lowest = -std::numeric_limits<float>::infinity();

void keep(Indices ids, Indices offsets, Size* out, Size* out_offsets, auto stays) {
  Size kept = 0;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (Size row = offsets[s]; row < offsets[s + 1]; ++row) {
      if (stays(row, row == offsets[s])) out[kept++] = ids[row];
    }
    out_offsets[s + 1] = kept;
  }
}

void fold_bags(Sequences table, Indices ids, float* out, float start, auto op) {
  for (Size s = 0; s < table.count(); ++s, out += table.width) {
    std::fill_n(out, table.width, table.length(s) > 0 ? start : 0);
    for (const Size id : ids.subspan(table.offsets[s], table.length(s))) {
      std::transform(out, out + table.width, table.rows + id * table.width, out, op);
    }
  }
}

}  // namespace

void positions(Indices offsets, Size* out) {
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) std::iota(out + offsets[s], out + offsets[s + 1], 0);
}

void enumerate(Indices ids, Indices offsets, Size size, Size* out) {
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (Size row = offsets[s], end = offsets[s + 1]; row < end; ++row) {
      for (Size next = row; next < row + size; ++next) *out++ = next < end ? ids[next] : 0;
    }
  }
}

void erase(Indices ids, Indices offsets, Indices tokens, Size* out, Size* out_offsets) {
  keep(ids, offsets, out, out_offsets,
       [&](Size row, bool) { return !std::ranges::binary_search(tokens, ids[row]); });
}

void ctc_align(Indices ids, Indices offsets, Size* out, Size* out_offsets) {
  keep(ids, offsets, out, out_offsets,
       [&](Size row, bool first) { return ids[row] != 0 && (first || ids[row] != ids[row - 1]); });
}

void scatter(Sequences x, Indices index, const float* updates, float* out) {
  for (Size s = 0; s < x.count(); ++s, out += x.width) {
    std::copy_n(x.rows + s * x.width, x.width, out);
    for (Size row = x.offsets[s]; row < x.offsets[s + 1]; ++row) out[index[row]] += updates[row];
  }
}

void bag_sums(Sequences table, Indices ids, float* out) { fold_bags(table, ids, out, 0, std::plus()); }

void bag_maxima(Sequences table, Indices ids, float* out) {
  fold_bags(table, ids, out, lowest, [](float a, float b) { return std::max(a, b); });
}

void viterbi(Sequences x, const float* transition, Size* out) {
  const Size tags = x.width;
  std::vector<float> scores(tags);
  std::vector<float> next(tags);
  std::vector<int> sources;
  for (Size s = 0; s < x.count(); out += x.length(s++)) {
    if (x.length(s) == 0) continue;
    sources.resize(x.length(s) * tags);
    std::transform(transition, transition + tags, x.begin(s), scores.begin(), std::plus());
    for (Size row = 1; row < x.length(s); ++row) {
      std::ranges::fill(next, lowest);
      int* const source = &sources[row * tags];
      for (int from = 0; from < tags; ++from) {
        for (Size tag = 0; tag < tags; ++tag) {
          const float score = scores[from] + transition[(2 + from) * tags + tag];
          source[tag] = score > next[tag] ? from : source[tag];
          next[tag] = std::max(next[tag], score);
        }
      }
      std::ranges::transform(next, std::span(x.begin(s) + row * tags, tags), scores.begin(), std::plus());
    }
    std::ranges::transform(scores, std::span(transition + tags, tags), scores.begin(), std::plus());
    Size tag = std::ranges::max_element(scores) - scores.begin();
    for (Size row = x.length(s) - 1; row >= 0; tag = sources[row-- * tags + tag]) out[row] = tag;
  }
}

}  // namespace raglan::bench::plain
