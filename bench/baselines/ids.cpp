// Plain loops that read or make ids.
#include <limits>
#include <numeric>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

constexpr float lowest = -std::numeric_limits<float>::infinity();

/// Keeps the ids for which `stays(row, is_first_row)` holds, and writes the new offsets too.
void keep(Indices ids, Indices offsets, Size* out, Size* out_offsets, auto stays) {
  Size kept = 0;
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (Size row = offsets[s]; row < offsets[s + 1]; ++row) {
      if (stays(row, row == offsets[s])) out[kept++] = ids[row];
    }
    out_offsets[s + 1] = kept;
  }
}

/// The rows of `table` are for ids, and its offsets are those of the bags.
void fold_bags(Sequences table, Indices ids, float* out, float start, auto op) {
  for (Size s = 0; s < table.count(); ++s, out += table.width) {
    std::fill_n(out, table.width, table.length(s) > 0 ? start : 0);
    for (const Size id : ids.subspan(table.offsets[s], table.length(s))) {
      std::transform(out, out + table.width, table.rows + id * table.width, out, op);
    }
  }
}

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

void bag_maxima(Sequences table, Indices ids, float* out) { fold_bags(table, ids, out, lowest, larger); }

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

Baseline positions_baseline(const Call& call) {
  return {.limit = Limit::fill, .id_loop = [x = input(call)](Size* out) { positions(offsets_of(x), out); }};
}

Baseline enumerate_baseline(const Call& call) {
  const Tensor x = input(call);
  const Size size = call.attr<Size>("win_size");
  return {.limit = Limit::fill,
          .id_loop = [=](Size* out) { enumerate(ids_in(x), offsets_of(x), size, out); }};
}

Baseline erase_baseline(const Call& call) {
  const Tensor x = input(call);
  const auto tokens = call.attr<std::vector<Size>>("tokens");
  return {.inputs = {x}, .id_loop = [=, offsets = Lengths(offsets_of(x).size())](Size* out) mutable {
            erase(ids_in(x), offsets_of(x), tokens, out, offsets.data());
          }};
}

Baseline ctc_align_baseline(const Call& call) {
  const Tensor x = input(call);
  return {.inputs = {x}, .id_loop = [=, offsets = Lengths(offsets_of(x).size())](Size* out) mutable {
            ctc_align(ids_in(x), offsets_of(x), out, offsets.data());
          }};
}

Baseline scatter_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor index = input(call, "index");
  const Tensor updates = input(call, "updates");
  return {.inputs = {x, index, updates},
          .loop = [=](float* out) { scatter(sequences_in(x, index), ids_in(index), floats(updates), out); }};
}

/// Sums of these are exact, so the plain loop's rounding cannot make the answers differ.
Tensor whole_numbers(const Tensor& x, int magnitude) {
  return *cast(*cast(*scale(x, {.scale = magnitude}), DType::int32), DType::float32);
}

/// The limit is the time to read as many rows in order.
Baseline bag_baseline(Call& call) {
  const Tensor ids = input(call, "ids");
  const Tensor table = whole_numbers(input(call, "table"), 100);
  call.inputs["table"] = table;
  const auto type = call.attr<std::string>("pool_type");
  if (type == "average") return {};
  return {.limit = Limit::read,
          .inputs = {random_tensor({ids.shape()[0], table.shape()[1]})},
          .loop = [=, loop = type == "max" ? bag_maxima : bag_sums](float* out) {
            loop(sequences_in(table, ids), ids_in(ids), out);
          }};
}

/// The limit counts a comparison as a multiply-add.
Baseline viterbi_baseline(Call& call) {
  for (auto& [name, value] : call.inputs) value = whole_numbers(std::get<Tensor>(value), 1000);
  const Tensor x = input(call);
  const Tensor transition = input(call, "transition");
  return {.limit = Limit::arithmetic,
          .multiply_adds = x.elements() * x.shape()[1],
          .id_loop = [=](Size* out) { viterbi(sequences_in(x), floats(transition), out); }};
}

}  // namespace

Baselines id_baselines() {
  return {{"sequence_positions", positions_baseline}, {"sequence_enumerate", enumerate_baseline},
          {"sequence_erase", erase_baseline},         {"ctc_align", ctc_align_baseline},
          {"sequence_scatter", scatter_baseline},     {"embedding_bag", bag_baseline},
          {"crf_decoding", viterbi_baseline}};
}

}  // namespace raglan::bench::plain
