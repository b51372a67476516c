#include <algorithm>
#include <cmath>

#include "tests/support/batch.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

struct Best {
  Number score = -inf;
  std::int64_t tag = 0;
};

/// Returns the highest score and its tag. The first tag wins a tie, and NaN never wins.
Best best_of(std::int64_t tags, const auto& score_of) {
  Best best;
  for (std::int64_t tag = 0; tag < tags; ++tag) {
    if (const Number score = score_of(tag); score > best.score) best = {score, tag};
  }
  return best;
}

Array best_paths(const Array& x, const Array& transition) {
  const std::int64_t tags = x.width();
  const Ints& offsets = x.lod.back();
  Array path{DType::int64, {x.rows(), 1}, std::vector<Number>(x.rows()), x.lod};
  std::vector<Best> arriving(x.values.size());
  const auto score = [&](std::int64_t row, std::int64_t tag) {
    return arriving[row * tags + tag].score + x.at(row, tag);
  };
  for (std::size_t s = 0; s + 1 < offsets.size(); ++s) {
    for (std::int64_t row = offsets[s]; row < offsets[s + 1]; ++row) {
      for (std::int64_t tag = 0; tag < tags; ++tag) {
        arriving[row * tags + tag] =
            row == offsets[s] ? Best{transition.at(0, tag)} : best_of(tags, [&](std::int64_t from) {
              return score(row - 1, from) + transition.at(2 + from, tag);
            });
      }
    }
    std::int64_t row = offsets[s + 1] - 1;
    if (row < offsets[s]) continue;
    std::int64_t tag =
        best_of(tags, [&](std::int64_t last) { return score(row, last) + transition.at(1, last); }).tag;
    for (; row >= offsets[s]; --row) {
      path.values[row] = tag;
      tag = arriving[row * tags + tag].tag;
    }
  }
  return path;
}

Case decoding(const Array& x, const Array& transition) {
  return {"crf_decoding", {{"x", x}, {"transition", transition}}};
}

class CrfDecoding : public testing::Test {
 protected:
  /// The scores are small integers, so their sums are exact and often tie.
  Array transition_for(const Array& x) {
    return random.array(x.dtype, {x.width() + 2, x.width()}, Values::small);
  }

  void check(const Array& x) {
    const Array transition = transition_for(x);
    expect_output(decoding(x, transition), best_paths(x, transition));
  }

  Random random{1};
};

TEST_F(CrfDecoding, MatchesPlainLoopsForAnyNumberOfTags) {
  for (const DType dtype : float_dtypes) {
    for (const std::int64_t tags : {1, 2, 9, 16, 17, 32, 33, 64, 70}) {
      check(random.ragged(dtype, random.lengths(12, 15), tags, Values::small));
    }
  }
  for (const Ints& lengths : random.batches(1)) {
    check(random.ragged(DType::float32, lengths, 3, Values::small));
  }
  check(random.nested(DType::float32, 3, 5, {4}, Values::small));
}

TEST_F(CrfDecoding, SharesLargeBatchesAmongThreads) {
  check(random.ragged(DType::float32, random.lengths(2000, 50), 5, Values::small));
}

TEST_F(CrfDecoding, NanAndMinusInfinityForbidAPath) {
  for (int turn = 0; turn < 10; ++turn) {
    Array x = random.ragged(DType::float32, random.lengths(30, 9), 4, Values::small);
    Array transition = transition_for(x);
    for (Array* scores : {&x, &transition}) {
      for (Number& score : scores->values) {
        score = random.between(0, 4) > 0 ? score : random.one_of(std::array{nan, -inf});
      }
    }
    expect_output(decoding(x, transition), best_paths(x, transition));
  }
}

TEST_F(CrfDecoding, SmallDifferencesCountAtTheEndOfALongSequence) {
  Array x{DType::float32, {2000, 2}, {}, {{0, 2000}}};
  for (int row = 0; row < x.rows(); ++row) x.values.insert(x.values.end(), {1000, 1000 + 0x1p-10L});
  const Array path = output_of(decoding(x, {DType::float32, {4, 2}, std::vector<Number>(8)}));
  EXPECT_EQ(std::ranges::count(path.values, 1), x.rows());
}

TEST_F(CrfDecoding, ASequenceGivesTheSamePathInAnyBatch) {
  const Array x = random.ragged(DType::float32, {3, 0, 70, 9, 1}, 20);
  expect_independent_sequences(decoding(x, transition_for(x)));
}

TEST_F(CrfDecoding, ComparesWithLabelsAndRefusesAStrayOne) {
  const Array x = random.ragged(DType::float32, {4, 0, 30}, 3, Values::small);
  const Array transition = transition_for(x);
  Case call = decoding(x, transition);
  for (const DType dtype : id_dtypes) {
    Array label = random.ids(dtype, {x.rows()}, 3);
    Array agrees = best_paths(x, transition);
    std::ranges::transform(agrees.values, label.values, agrees.values.begin(), std::equal_to());
    call.inputs["label"] = label;
    expect_output(call, agrees);

    label.values[20] = 3;
    call.inputs["label"] = label;
    expect_refusal(call, StatusCode::out_of_range, "label holds 3 at position 20");
  }
  expect_refusal(decoding(x, random.array(DType::float32, {3, 3})), StatusCode::invalid_shape,
                 "transition has shape [3, 3]");
}

}  // namespace
}  // namespace raglan::test
