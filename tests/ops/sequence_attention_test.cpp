#include <cmath>

#include "tests/support/device.h"
#include "tests/support/entries.h"
#include "tests/support/expect.h"
#include "tests/support/gradients.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

struct Sizes {
  std::int64_t heads = 2, key_heads = 2, depth = 8, width = 8;
};

struct Attending {
  Attending(Random& random, const Ints& queries, const Ints& keys, Sizes sizes, bool causal)
      : q(rows(random, queries, sizes.heads, sizes.depth)),
        k(rows(random, keys, sizes.key_heads, sizes.depth)),
        v(rows(random, keys, sizes.key_heads, sizes.width)),
        causal(causal) {}

  static Array rows(Random& random, const Ints& lengths, std::int64_t heads, std::int64_t size) {
    Array array = random.ragged(DType::float32, lengths, heads * size);
    array.shape = {array.rows(), heads, size};
    return array;
  }

  [[nodiscard]] Case call() const {
    Case call{"sequence_attention", {{"q", q}, {"k", k}, {"v", v}}, {{"causal", causal}}};
    if (scale) call.attrs.emplace("scale", *scale);
    if (window) call.attrs.emplace("window", *window);
    if (bias) call.inputs["position_bias"] = *bias;
    return call;
  }

  /// Appends the reference output for one head of one query, attending to keys `begin..end-1`. `position` is
  /// the key that the query lines up with.
  void append_plain(Array& out, std::int64_t query, std::int64_t head, std::int64_t begin, std::int64_t end,
                    std::int64_t position) const {
    const std::int64_t depth = q.shape[2];
    const std::int64_t width = v.shape[2];
    const std::int64_t shared = head / (q.shape[1] / k.shape[1]);
    std::vector<double> scores;
    for (std::int64_t key = begin; key < end; ++key) {
      Number dot = 0;
      for (std::int64_t t = 0; t < depth; ++t) {
        dot += q.values[(query * q.shape[1] + head) * depth + t] *
               k.values[(key * k.shape[1] + shared) * depth + t];
      }
      scores.push_back(static_cast<double>(dot) *
                       scale.value_or(1 / std::sqrt(std::max<double>(static_cast<double>(depth), 1))));
      if (!bias) continue;
      const std::int64_t reach = bias->width() / 2;
      scores.back() += static_cast<double>(
          bias->values[head * bias->width() + reach + std::clamp(key - position, -reach, reach)]);
    }
    const double peak = scores.empty() ? 0 : std::ranges::max(scores);
    double sum = 0;
    for (double& score : scores) sum += score = std::exp(score - peak);
    for (std::int64_t column = 0; column < width; ++column) {
      Number total = 0;
      for (std::int64_t key = begin; key < end; ++key) {
        total += scores[key - begin] / sum * v.values[(key * v.shape[1] + shared) * width + column];
      }
      out.values.push_back(stored_as(out.dtype, total));
    }
  }

  [[nodiscard]] Array plain() const {
    Array out{q.dtype, {q.rows(), q.shape[1], v.shape[2]}, {}, q.lod};
    const Ints& queries = q.lod.back();
    const Ints& keys = k.lod.back();
    for (std::size_t s = 0; s + 1 < queries.size(); ++s) {
      for (std::int64_t query = queries[s]; query < queries[s + 1]; ++query) {
        const std::int64_t position = keys[s + 1] - (queries[s + 1] - query);
        const std::int64_t reach = window.value_or(1 << 30);
        for (std::int64_t head = 0; head < q.shape[1]; ++head) {
          append_plain(out, query, head, std::max(keys[s], position - reach),
                       std::min(keys[s + 1], position + 1 + (causal ? 0 : reach)), position);
        }
      }
    }
    return out;
  }

  void check(Number error = 2e-5) const { expect_output(call(), plain(), {.absolute = error}); }

  void check_gradients() const {
    expect_true_gradients(call(), 1e-5, [&](const Case& moved) {
      const auto input = [&](const char* name) { return std::get<Array>(moved.inputs.at(name)); };
      Attending wide = *this;
      std::tie(wide.q, wide.k, wide.v) = std::tuple(input("q"), input("k"), input("v"));
      if (bias) wide.bias = input("position_bias");
      return Arguments{{"out", wide.plain()}};
    });
  }

  Array q, k, v;
  bool causal;
  std::optional<double> scale;
  std::optional<std::int64_t> window;
  std::optional<Array> bias;
};

TEST(SequenceAttention, GradientsMatchPlainLoopsAtEverySizeOfHead) {
  Random random(20);
  for (const Sizes sizes :
       {Sizes{}, {4, 2, 1, 1}, {3, 1, 16, 17}, {1, 1, 33, 32}, {2, 2, 64, 5}, {2, 1, 0, 3}}) {
    for (const bool causal : {false, true}) {
      Attending(random, {7, 0, 35, 1, 4}, {7, 3, 13, 20, 0}, sizes, causal).check_gradients();
    }
  }
}

TEST(SequenceAttention, GradientsMatchPlainLoopsWithWindowsAndBiases) {
  Random random(21);
  for (const std::int64_t reach : {0, 3, 400}) {
    for (const std::optional<std::int64_t> window : {std::optional<std::int64_t>(), {0}, {9}}) {
      Attending attending(random, {70, 2, 5}, {50, 40, 5}, {2, 1, 3, 2}, reach == 3);
      attending.scale = 0.3;
      attending.window = window;
      attending.bias = random.array(DType::float32, {2, 2 * reach + 1});
      attending.check_gradients();
    }
  }
  Attending(random, {270}, {270}, {1, 1, 2, 2}, true).check_gradients();
}

TEST(SequenceAttention, MatchesPlainLoopsAtEverySizeOfHead) {
  Random random(1);
  for (const std::int64_t width : {0, 1, 7, 8, 9, 16, 17, 32, 33, 64, 100, 130}) {
    const Sizes sizes{.heads = 6,
                      .key_heads = random.one_of(Ints{1, 2, 3, 6}),
                      .depth = random.one_of(Ints{1, 3, 32, 65}),
                      .width = width};
    for (const bool causal : {false, true}) {
      Attending(random, {3, 0, 17, 1, 6}, {3, 2, 9, 20, 0}, sizes, causal).check();
    }
  }
  Attending(random, {5}, {4}, {.depth = 0}, false).check();
  Attending(random, {5}, {4}, {.heads = 0, .key_heads = 0}, false).check();
  Attending(random, {5}, {0}, {}, false).check();
  Attending(random, {}, {}, {}, true).check();
}

TEST(SequenceAttention, LengthsCrossEveryTile) {
  Random random(2);
  const Ints lengths{1, 2, 4, 5, 8, 15, 16, 31, 33, 63, 65, 128, 129, 256, 257};
  for (const bool causal : {false, true}) {
    Attending(random, lengths, lengths, {.heads = 1, .key_heads = 1}, causal).check();
    Attending(random, {1, 140, 400, 20}, {1100, 520, 270, 258}, {.key_heads = 1, .depth = 4}, causal).check();
    Attending(random, {40, 70}, {40, 70}, {12, 12, 32, 32}, causal).check();
  }
}

TEST(SequenceAttention, AWindowHidesFarKeysEvenIfTheyAreNan) {
  Random random(8);
  for (const std::int64_t window : {0, 1, 2, 3, 7, 8, 64, 150}) {
    for (const bool causal : {false, true}) {
      Attending attending(random, {20, 420, 9, 30, 2}, {20, 420, 300, 4, 0}, {1, 1, 3, 9}, causal);
      attending.window = window;
      attending.v.values[random.between(0, 19) * 9] = attending.v.values[random.between(20, 400) * 9 + 1] =
          nan;
      attending.k.values[random.between(20, 740) * 3] = nan;
      attending.check();
    }
  }
}

TEST(SequenceAttention, APositionBiasSaturatesAtItsEnds) {
  Random random(9);
  for (const std::int64_t columns : {1, 3, 41, 901}) {
    Attending attending(random, {1, 18, 300, 5, 290}, {1, 18, 300, 400, 7}, {4, 2, 3, 2}, columns == 3);
    attending.bias = random.array(DType::float32, {4, columns});
    if (columns == 41) attending.window = 30;
    attending.check();
  }
}

TEST(SequenceAttention, TakesAnyScaleAndHugeValues) {
  Random random(3);
  Attending attending(random, {9, 3}, {9, 600}, {}, false);
  for (const double scale : {0.0, -0.5, 1e4}) {
    attending.scale = scale;
    attending.check();
  }
  attending.scale.reset();
  attending.v = mapped(attending.v, DType::float32, [](Number value) { return value * 1e30; });
  attending.check(2e25);
}

TEST(SequenceAttention, NanReachesOnlyTheQueriesThatSeeIt) {
  Random random(4);
  for (const bool causal : {false, true}) {
    for (const std::int64_t row : {2, 9, 270}) {
      for (const auto tensor : {&Attending::q, &Attending::k, &Attending::v}) {
        Attending attending(random, {7, 280, 2}, {7, 280, 2}, {.heads = 1, .key_heads = 1, .depth = 2},
                            causal);
        (attending.*tensor).values[row * (attending.*tensor).width()] = nan;
        attending.check();
      }
    }
  }
}

TEST(SequenceAttention, AMillionKeysKeepTheirAccuracy) {
  Random random(5);
  Attending attending(random, {1}, {1'000'000}, {1, 1, 1, 1}, false);
  std::ranges::fill(attending.v.values, 3);
  attending.scale = 0;
  EXPECT_EQ(output_of(attending.call()).values, std::vector<Number>{3});
}

TEST(SequenceAttention, ASequenceGivesTheSameBitsInAnyBatch) {
  Random random(6);
  const Attending batch(random, {3, 300, 20}, {3, 300, 20}, {.depth = 16, .width = 40}, true);
  const Array together = output_of(batch.call());
  for (std::int64_t s = 0; s < 3; ++s) {
    Attending alone = batch;
    for (Array* array : {&alone.q, &alone.k, &alone.v}) *array = entries_of(*array, 0, {s});
    EXPECT_TRUE(matches(output_of(alone.call()), entries_of(together, 0, {s})));
  }
}

TEST(SequenceAttention, TakesSlicesOfJoinedProjections) {
  const Context& on = tested_context();
  Array x = Random(7).ragged(DType::float32, {5, 0, 300}, 120);
  x.shape = {x.rows(), 6, 20};
  const Tensor joined = *tensor_of(x).to_device(on);
  const auto part = [&](int first) { return *slice(joined, 1, {.start = first, .end = first + 2}, on); };
  EXPECT_TRUE(
      matches(read(*sequence_attention(part(0), part(2), part(4), {}, on)),
              read(*sequence_attention(*part(0).clone(on), *part(2).clone(on), *part(4).clone(on), {}, on))));
}

TEST(SequenceAttention, RefusesOperandsThatDoNotFit) {
  Random random(7);
  const auto expect = [&](const char* name, const Array& operand, StatusCode code, const char* words) {
    Case call = Attending(random, {2, 1}, {2, 1}, {}, false).call();
    call.inputs[name] = operand;
    expect_refusal(call, code, words);
  };
  expect("k", Attending::rows(random, {2, 1}, 2, 7), StatusCode::invalid_shape, "the head size 8");
  expect("v", Attending::rows(random, {2, 1}, 1, 8), StatusCode::invalid_shape, "2 heads of k");
  expect("q", Attending::rows(random, {2, 1}, 3, 8), StatusCode::invalid_shape, "q has 3 heads");
  expect("position_bias", random.array(DType::float32, {1, 3}), StatusCode::invalid_shape, "2 rows");
  expect("q", Attending::rows(random, {3}, 2, 8), StatusCode::invalid_lod, "k has 2 sequences");
  expect("v", Attending::rows(random, {1, 2}, 2, 8), StatusCode::invalid_lod, "at position 1");
}

}  // namespace
}  // namespace raglan::test
