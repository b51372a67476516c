// Plain loops that filter, sort, accumulate and compare sequences.
#include <numeric>
#include <utility>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

void filter(Sequences x, const bool* mask, float* out, Size* out_offsets) {
  Size kept = 0;
  for (Size s = 0; s < x.count(); ++s) {
    for (Size row = x.offsets[s]; row < x.offsets[s + 1]; ++row) {
      if (mask[row]) std::copy_n(x.rows + row * x.width, x.width, out + kept++ * x.width);
    }
    out_offsets[s + 1] = kept;
  }
}

/// Unlike Raglan, these two give no positions.
void sort(const float* x, Indices offsets, float* out) {
  std::copy_n(x, offsets.back(), out);
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) std::sort(out + offsets[s], out + offsets[s + 1]);
}

void top_k(const float* x, Indices offsets, Size k, float* out) {
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    out = std::partial_sort_copy(x + offsets[s], x + offsets[s + 1], out,
                                 out + std::min(k, offsets[s + 1] - offsets[s]), std::greater());
  }
}

void cumsum(Sequences x, float* out) {
  std::vector<double> sums(x.width);
  for (Size s = 0; s < x.count(); ++s) {
    std::ranges::fill(sums, 0);
    for (const float* row = x.begin(s); row < x.begin(s + 1); row += x.width) {
      for (Size column = 0; column < x.width; ++column) {
        *out++ = static_cast<float>(sums[column] += row[column]);
      }
    }
  }
}

void variance(Sequences x, float* out) {
  std::vector<double> sums(x.width);
  std::vector<double> squares(x.width);
  for (Size s = 0; s < x.count(); ++s) {
    const auto count = static_cast<double>(std::max<Size>(x.length(s), 1));
    for (const float* row = x.begin(s); row < x.begin(s + 1); row += x.width) {
      for (Size column = 0; column < x.width; ++column) {
        const double deviation = double{row[column]} - x.begin(s)[column];
        sums[column] += deviation;
        squares[column] += deviation * deviation;
      }
    }
    for (Size column = 0; column < x.width; ++column) {
      const double mean = std::exchange(sums[column], 0) / count;
      *out++ = static_cast<float>(std::exchange(squares[column], 0) / count - mean * mean);
    }
  }
}

/// The sample's `x` and `y` have the same offsets.
void edit_distance(Indices x, Indices y, Indices offsets, float* out) {
  std::vector<int> row;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    const Size length = offsets[s + 1] - offsets[s];
    row.resize(length + 1);
    std::iota(row.begin(), row.end(), 0);
    for (const Size id : x.subspan(offsets[s], length)) {
      int diagonal = row[0]++;
      for (Size j = 0; j < length; ++j) {
        const int substituted = diagonal + (id == y[offsets[s] + j] ? 0 : 1);
        diagonal = std::exchange(row[j + 1], std::min({row[j] + 1, row[j + 1] + 1, substituted}));
      }
    }
    out[s] = static_cast<float>(row.back()) / static_cast<float>(std::max<Size>(length, 1));
  }
}

Baseline filter_baseline(const Call& call) {
  const Tensor x = input(call);
  return {
      .inputs = {x},
      .loop = [x, mask = input(call, "mask"), offsets = Lengths(offsets_of(x).size())](float* out) mutable {
        filter(sequences_in(x), static_cast<const bool*>(mask.data()), out, offsets.data());
      }};
}

Baseline sort_baseline(const Call& call) {
  return {.loop = [x = input(call)](float* out) { sort(floats(x), offsets_of(x), out); }};
}

Baseline top_k_baseline(const Call& call) {
  const Tensor x = input(call);
  return {.limit = Limit::read, .inputs = {x}, .loop = [x, k = call.attr<Size>("k")](float* out) {
            top_k(floats(x), offsets_of(x), k, out);
          }};
}

Baseline cumsum_baseline(const Call& call) {
  return {.loop = [x = input(call)](float* out) { cumsum(sequences_in(x), out); }};
}

Baseline variance_baseline(const Call& call) {
  const Tensor x = input(call);
  return {.limit = Limit::read, .inputs = {x}, .loop = [x](float* out) { variance(sequences_in(x), out); }};
}

Baseline edit_distance_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor y = input(call, "y");
  return {.limit = Limit::read, .inputs = {x, y}, .loop = [=](float* out) {
            edit_distance(ids_in(x), ids_in(y), offsets_of(x), out);
          }};
}

}  // namespace

Baselines ragged_data_baselines() {
  return {{"sequence_filter", filter_baseline},     {"sequence_sort", sort_baseline},
          {"sequence_top_k", top_k_baseline},       {"sequence_cumsum", cumsum_baseline},
          {"sequence_variance", variance_baseline}, {"edit_distance", edit_distance_baseline}};
}

}  // namespace raglan::bench::plain
