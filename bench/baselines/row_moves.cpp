// Plain loops that move the rows of sequences.

#include <benchmark/benchmark.h>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

/// Calls `move(row of the batch, row in time-major order)`.
void walk_steps(Indices offsets, Indices order, auto move) {
  for (Size t = 0, next = 0; next < offsets.back(); ++t) {
    for (const Size s : order) {
      if (offsets[s] + t >= offsets[s + 1]) break;
      move(offsets[s] + t, next++);
    }
  }
}

/// The offsets of a result's new LoD, which a loop writes as it goes.
class NewOffsets {
 public:
  explicit NewOffsets(Size sequences) : offsets_(sequences + 1) {}
  ~NewOffsets() { benchmark::DoNotOptimize(offsets_.data()); }

  void add(Size length) { offsets_[++count_] = rows_ += length; }

 private:
  std::vector<Size> offsets_;
  Size count_ = 0, rows_ = 0;
};

void lookup(const float* table, Indices ids, Size width, float* out) {
  for (const Size id : ids) out = std::copy_n(table + id * width, width, out);
}

void reorder(const float* x, Indices offsets, Indices order, Size width, float* out) {
  NewOffsets lod(std::ssize(order));
  for (const Size s : order) {
    out = std::copy(x + offsets[s] * width, x + offsets[s + 1] * width, out);
    lod.add(offsets[s + 1] - offsets[s]);
  }
}

void to_steps(const float* x, Indices offsets, Indices order, Size width, float* steps) {
  walk_steps(offsets, order,
             [=](Size row, Size place) { std::copy_n(x + row * width, width, steps + place * width); });
}

void from_steps(const float* steps, Indices offsets, Indices order, Size width, float* out) {
  walk_steps(offsets, order,
             [=](Size row, Size place) { std::copy_n(steps + place * width, width, out + row * width); });
}

float* append(Sequences x, Size s, float* out) { return std::copy(x.begin(s), x.begin(s + 1), out); }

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

/// The rows of `x` are padded, and its offsets are those of `out`.
void unpad(Sequences x, Size steps, float* out) {
  NewOffsets lod(x.count());
  for (Size s = 0; s < x.count(); ++s) {
    out = std::copy_n(x.rows + s * steps * x.width, x.length(s) * x.width, out);
    lod.add(x.length(s));
  }
}

/// `x` has one row for each sequence of `out`.
void expand_rows(Sequences x, float* out) {
  for (Size s = 0; s < x.count(); ++s) {
    if (x.width == 1) {
      out = std::fill_n(out, x.length(s), x.rows[s]);
      continue;
    }
    for (Size left = x.length(s); left > 0; --left) out = std::copy_n(x.rows + s * x.width, x.width, out);
  }
}

void join(Sequences x, Sequences y, float* out) {
  NewOffsets lod(x.count());
  for (Size s = 0; s < x.count(); ++s) {
    out = append(y, s, append(x, s, out));
    lod.add(x.length(s) + y.length(s));
  }
}

void twice(Sequences x, float* out) {
  NewOffsets lod(2 * x.count());
  for (Size copy = 0; copy < 2 * x.count(); ++copy) {
    out = append(x, copy / 2, out);
    lod.add(x.length(copy / 2));
  }
}

void first_halves(Sequences x, float* out) {
  NewOffsets lod(x.count());
  for (Size s = 0; s < x.count(); ++s) {
    out = std::copy_n(x.begin(s), x.length(s) / 2 * x.width, out);
    lod.add(x.length(s) / 2);
  }
}

void split(Sequences x, const bool* mask, float* out_true, float* out_false) {
  NewOffsets trues(x.count());
  NewOffsets falses(x.count());
  for (Size s = 0; s < x.count(); ++s) {
    if (mask[s]) {
      out_true = append(x, s, out_true);
      trues.add(x.length(s));
    } else {
      out_false = append(x, s, out_false);
      falses.add(x.length(s));
    }
  }
}

/// `x` gives only the offsets and the width.
void merge(Sequences x, const bool* mask, const float* in_true, const float* in_false, float* out) {
  NewOffsets lod(x.count());
  for (Size s = 0; s < x.count(); ++s) {
    const float*& side = mask[s] ? in_true : in_false;
    out = std::copy_n(side, x.length(s) * x.width, out);
    side += x.length(s) * x.width;
    lod.add(x.length(s));
  }
}

void mask(Indices lengths, Size steps, float* out) {
  for (const Size length : lengths) out = std::fill_n(std::fill_n(out, length, 1.0F), steps - length, 0.0F);
}

const bool* flags_in(const Tensor& mask) { return static_cast<const bool*>(mask.data()); }

using RankedMove = void (*)(const float*, Indices offsets, Indices order, Size width, float*);

Baseline by_rank(const Call& call, RankedMove move) {
  const Tensor x = input(call);
  const RankTable table = call.input<RankTable>("rank_table");
  return {.inputs = {x},
          .loop = [=](float* out) { move(floats(x), offsets_of(x), table.indices(), x.shape()[1], out); }};
}

Baseline from_array_baseline(Call& call) {
  // Both sides read the steps from one block.
  TensorList steps = call.input<TensorList>("x");
  const Tensor block = *concat(steps);
  for (Size start = 0; Tensor& step : steps) {
    const Size end = start + step.shape()[0];
    step = *slice(block, 0, {.start = start, .end = end});
    start = end;
  }
  const RankTable table = call.input<RankTable>("rank_table");
  call.inputs["x"] = steps;
  return {.inputs = {block}, .loop = [=, lod = array_to_lod_tensor_spec(steps, table)->lod](float* out) {
            from_steps(floats(block), lod.offsets(0), table.indices(), block.shape()[1], out);
          }};
}

Baseline lookup_baseline(const Call& call) {
  const Tensor ids = input(call, "ids");
  const Tensor table = input(call, "table");
  return {.inputs = {table, ids},
          .loop = [=](float* out) { lookup(floats(table), ids_in(ids), table.shape()[1], out); }};
}

Baseline reverse_baseline(const Call& call) {
  return {.loop = [x = input(call)](float* out) { reverse(sequences_in(x), out); }};
}

Baseline pad_baseline(const Call& call) {
  const Tensor x = input(call);
  const Size steps = std::ranges::max(x.lod().lengths(0));
  return {.limit = Limit::fill, .loop = [=](float* out) { pad(sequences_in(x), steps, out); }};
}

Baseline unpad_baseline(const Call& call) {
  const Tensor x = input(call);
  const Lod lod = sequence_unpad_spec(x, input(call, "length"))->lod;
  return {.loop = [=](float* out) { unpad({floats(x), lod.offsets(0), x.shape()[2]}, x.shape()[1], out); }};
}

Baseline mask_baseline(const Call& call) {
  const Tensor lengths = input(call);
  const Size steps = std::ranges::max(ids_in(lengths));
  return {.limit = Limit::fill, .loop = [=](float* out) { mask(ids_in(lengths), steps, out); }};
}

Baseline expand_as_baseline(const Call& call) {
  return {.limit = Limit::fill, .loop = [x = input(call), y = input(call, "y")](float* out) {
            expand_rows(sequences_in(x, y), out);
          }};
}

/// The call is changed to repeat each sequence twice.
Baseline expand_baseline(Call& call) {
  const Lod lod = input(call, "y").lod();
  const Tensor x = *random_tensor({lod.rows(), input(call).shape()[1]}).with_lod(lod);
  call.inputs = {{"x", x}, {"y", Batch{"", Lengths(lod.sequences(), 2)}.random_rows(0)}};
  return {.loop = [=](float* out) { twice(sequences_in(x), out); }};
}

Baseline concat_baseline(const Call& call) {
  return {.loop = [xs = call.input<TensorList>("xs")](float* out) {
    join(sequences_in(xs[0]), sequences_in(xs[1]), out);
  }};
}

/// The call is changed to keep the first half of each sequence.
Baseline slice_baseline(Call& call) {
  const Tensor x = input(call);
  const Tensor lengths = *Tensor::from_values<Size>(x.lod().lengths(0), {x.lod().sequences()});
  call.inputs["offset"] = *fill(lengths, 0);
  call.inputs["length"] = *elementwise_floordiv(lengths, *fill(lengths, 2));
  return {.loop = [=](float* out) { first_halves(sequences_in(x), out); }};
}

Baseline split_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor mask = input(call, "mask");
  const Size true_elements = split_lod_tensor_spec(x, mask)->out_true.shape.elements();
  return {.outputs = 2,
          .loop = [=](float* out) { split(sequences_in(x), flags_in(mask), out, out + true_elements); }};
}

Baseline merge_baseline(const Call& call) {
  const Tensor x = input(call);
  const Tensor mask = input(call, "mask");
  const Tensor in_true = input(call, "in_true");
  const Tensor in_false = input(call, "in_false");
  return {.loop = [=](float* out) {
    merge(sequences_in(x), flags_in(mask), floats(in_true), floats(in_false), out);
  }};
}

}  // namespace

Baselines row_move_baselines() {
  return {{"reorder_lod_tensor_by_rank", [](const Call& call) { return by_rank(call, reorder); }},
          {"lod_tensor_to_array", [](const Call& call) { return by_rank(call, to_steps); }},
          {"array_to_lod_tensor", from_array_baseline},
          {"lookup_table", lookup_baseline},
          {"sequence_reverse", reverse_baseline},
          {"sequence_pad", pad_baseline},
          {"sequence_unpad", unpad_baseline},
          {"sequence_mask", mask_baseline},
          {"sequence_expand_as", expand_as_baseline},
          {"sequence_expand", expand_baseline},
          {"sequence_concat", concat_baseline},
          {"sequence_slice", slice_baseline},
          {"split_lod_tensor", split_baseline},
          {"merge_lod_tensor", merge_baseline}};
}

}  // namespace raglan::bench::plain
