#include <algorithm>
#include <cstring>

#include "bench/plain_rearranging.h"
#include "bench/race.h"

namespace raglan::bench {
namespace {

plain::Sequences sequences_in(const Tensor& rows, const Lod& lod) {
  return {floats(rows), lod.offsets(0), rows.shape()[rows.rank() - 1]};
}
plain::Sequences sequences_in(const Tensor& x) { return sequences_in(x, x.lod()); }

/// Its limit is to copy a tensor of the result's size, or only to write one.
Race race_to(const Tensor& result, Limit limit = Limit::copy) {
  return {.inputs = {*result.clone()}, .result = *result.clone(), .rows = result.shape()[0], .limit = limit};
}

Race reverse(const Tensor& x) {
  Race race = race_to(*sequence_reverse(x));
  race.raglan = [=](Tensor& out, const Context& context) { return sequence_reverse_into(out, x, context); };
  race.plain = [=](float* out) { plain::reverse(sequences_in(x), out); };
  return race;
}

Race pad(const Tensor& x) {
  const auto padded = *sequence_pad(x);
  Race race = race_to(padded.out, Limit::fill);
  race.raglan = [=, length = padded.length](Tensor& out, const Context& context) mutable {
    return sequence_pad_into(out, length, x, {}, context);
  };
  race.plain = [=](float* out) { plain::pad(sequences_in(x), padded.out.shape()[1], out); };
  return race;
}

Race unpad(const Tensor& x) {
  const auto padded = *sequence_pad(x);
  Race race = race_to(x);
  race.raglan = [=](Tensor& out, const Context& context) {
    return sequence_unpad_into(out, padded.out, padded.length, context);
  };
  race.plain = [=](float* out) {
    plain::unpad(sequences_in(padded.out, x.lod()), padded.out.shape()[1], out);
  };
  return race;
}

Race mask(const Tensor& x) {
  const Tensor lengths = sequence_pad(x)->length;
  Race race = race_to(*sequence_mask(lengths, {.dtype = DType::float32}), Limit::fill);
  race.raglan = [=](Tensor& out, const Context& context) {
    return sequence_mask_into(out, lengths, {.dtype = DType::float32}, context);
  };
  race.plain = [=, steps = race.result.shape()[1]](float* out) { plain::mask(ids_in(lengths), steps, out); };
  return race;
}

Race expand_as(const Tensor& y) {
  const Tensor x = *sequence_first_step(y);
  Race race = race_to(y, Limit::fill);
  race.raglan = [=](Tensor& out, const Context& context) {
    return sequence_expand_as_into(out, x, y, context);
  };
  race.plain = [=](float* out) { plain::expand_rows(sequences_in(x, y.lod()), out); };
  return race;
}

Race expand(const Tensor& x) {
  const Tensor twos = Batch{"", Lengths(x.lod().sequences(), 2)}.random_rows(0);
  Race race = race_to(*sequence_expand(x, twos));
  race.raglan = [=](Tensor& out, const Context& context) {
    return sequence_expand_into(out, x, twos, {}, context);
  };
  race.plain = [=](float* out) { plain::repeat_twice(sequences_in(x), out); };
  return race;
}

Race join(const Tensor& x) {
  const TensorList xs{x, *sequence_reverse(x)};
  Race race = race_to(*sequence_concat(xs));
  race.raglan = [=](Tensor& out, const Context& context) { return sequence_concat_into(out, xs, context); };
  race.plain = [=](float* out) { plain::join(sequences_in(xs[0]), sequences_in(xs[1]), out); };
  return race;
}

Race first_halves(const Tensor& x) {
  const Tensor lengths = *Tensor::from_values<std::int64_t>(x.lod().lengths(0), {x.lod().sequences()});
  const Tensor length = *elementwise_floordiv(lengths, *fill(lengths, 2));
  const Tensor offset = *fill(lengths, 0);
  Race race = race_to(*sequence_slice(x, offset, length));
  race.raglan = [=](Tensor& out, const Context& context) {
    return sequence_slice_into(out, x, offset, length, context);
  };
  race.plain = [=](float* out) { plain::first_halves(sequences_in(x), out); };
  return race;
}

/// A random mask, and both of its sides as views of one tensor.
struct Sides {
  explicit Sides(const Tensor& x) : mask(*cast(random_ids(x.lod().sequences(), 2), DType::boolean)) {
    const auto parts = *split_lod_tensor(x, mask);
    both = *concat({parts.out_true, parts.out_false});
    trues = *slice(both, 0, {.end = true_rows = parts.out_true.shape()[0]})->with_lod(parts.out_true.lod());
    falses = *slice(both, 0, {.start = true_rows})->with_lod(parts.out_false.lod());
  }
  [[nodiscard]] const bool* flags() const { return static_cast<const bool*>(mask.data()); }

  Tensor mask, both, trues, falses;
  std::int64_t true_rows = 0;
};

Race split(const Tensor& x) {
  Sides sides(x);
  Race race = race_to(sides.both);
  race.result = sides.both;
  race.raglan = [=](Tensor& /*out*/, const Context& context) mutable {
    return split_lod_tensor_into(sides.trues, sides.falses, x, sides.mask, {}, context);
  };
  race.plain = [=](float* out) {
    plain::split(sequences_in(x), sides.flags(), out, out + sides.trues.elements());
  };
  return race;
}

Race merge(const Tensor& x) {
  const Sides sides(x);
  Race race = race_to(x);
  race.raglan = [=](Tensor& out, const Context& context) {
    return merge_lod_tensor_into(out, x, sides.mask, sides.trues, sides.falses, {}, context);
  };
  race.plain = [=](float* out) {
    plain::merge(sequences_in(sides.both, x.lod()), sides.flags(), sides.true_rows, out);
  };
  return race;
}

/// The three views, one on top of another. Only the last copies.
Race views(const Tensor& x) {
  const Tensor offsets = *Tensor::from_values(x.lod().offsets(0), {x.lod().sequences() + 1});
  const Tensor dense = *x.with_lod({});
  Race race = race_to(*reshape(x, {-1, 1})->clone());
  race.raglan = [=](Tensor& out, const Context& context) {
    const Tensor cut = *lod_reset(*lod_append(dense, {.y = offsets}), {.y = offsets});
    return sequence_reshape_into(out, cut, 1, context);
  };
  race.plain = [=](float* out) { std::memcpy(out, x.data(), bytes_in(x)); };
  return race;
}

}  // namespace

void add_rearranging_races() {
  const auto add = [](const std::string& name, Race (*race)(const Tensor&), const Batch& batch,
                      std::int64_t width) {
    add_race(name + " " + batch.label(width), [=] { return race(batch.random_rows(width)); });
  };
  const Batch sentences = Batch::from_file("sentences");
  for (const int width : {1, 16, 100, 256}) {
    add("pad", pad, width <= 16 ? sentences : sentences.first(512), width);
    add("unpad", unpad, width <= 16 ? sentences : sentences.first(512), width);
    for (const auto& [name, race] : {std::pair("reverse", &reverse),
                                     {"expand_as", expand_as},
                                     {"expand", expand},
                                     {"concat", join},
                                     {"slice", first_halves},
                                     {"split", split},
                                     {"merge", merge}}) {
      add(name, race, sentences, width);
      if (width == 1) add(name, race, Batch::from_file("graph"), width);
    }
  }
  add("mask", mask, sentences, 1);
  add("views", views, sentences, 1);
}

}  // namespace raglan::bench
