// `linear_chain_crf` and `ctc_loss`.
#include <cmath>

#include "tests/support/gradients.h"
#include "tests/support/random.h"

namespace raglan::test {
namespace {

using Numbers = std::vector<Number>;

Number log_sum_exp(const Numbers& terms) {
  const Number peak = terms.empty() ? -inf : std::ranges::max(terms);
  Number sum = 0;
  for (const Number term : terms) sum += std::exp(term - peak);
  return peak == -inf ? peak : peak + std::log(sum);
}

const Array& input(const Case& call, const std::string& name) {
  return std::get<Array>(call.inputs.at(name));
}

/// `loss_of(s, begin, end)` is that of sequence `s`, which has those rows.
Arguments losses_of(const Array& x, const auto& loss_of) {
  const Ints& offsets = x.lod.back();
  Array out{x.dtype, {std::ssize(offsets) - 1, 1}};
  for (std::int64_t s = 0; s < out.rows(); ++s) {
    out.values.push_back(stored_as(x.dtype, loss_of(s, offsets[s], offsets[s + 1])));
  }
  return {{"out", out}};
}

Arguments plain_crf(const Case& call) {
  const Array& x = input(call, "x");
  const Array& transition = input(call, "transition");
  const auto label = [&](std::int64_t row) {
    return static_cast<std::int64_t>(input(call, "label").values[row]);
  };
  return losses_of(x, [&](std::int64_t, std::int64_t begin, std::int64_t end) -> Number {
    if (begin == end) return 0;
    Numbers scores(x.width());
    Number labelled = transition.at(1, label(end - 1));
    for (std::int64_t row = begin; row < end; ++row) {
      const Numbers before = scores;
      for (std::int64_t tag = 0; tag < x.width(); ++tag) {
        Numbers ways = before;
        for (std::int64_t from = 0; from < x.width(); ++from) ways[from] += transition.at(2 + from, tag);
        scores[tag] = (row == begin ? transition.at(0, tag) : log_sum_exp(ways)) + x.at(row, tag);
      }
      labelled += x.at(row, label(row)) + transition.at(row == begin ? 0 : 2 + label(row - 1), label(row));
    }
    for (std::int64_t tag = 0; tag < x.width(); ++tag) scores[tag] += transition.at(1, tag);
    return labelled == -inf ? inf : log_sum_exp(scores) - labelled;
  });
}

Arguments plain_ctc(const Case& call) {
  const Array& x = input(call, "x");
  const Array& label = input(call, "label");
  const std::int64_t blank = std::get<Scalar>(call.attrs.at("blank")).integer();
  return losses_of(x, [&](std::int64_t s, std::int64_t begin, std::int64_t end) {
    Ints states{blank};
    for (std::int64_t i = label.lod.back()[s]; i < label.lod.back()[s + 1]; ++i) {
      states.insert(states.end(), {static_cast<std::int64_t>(label.values[i]), blank});
    }
    Numbers scores(states.size(), -inf);
    scores[0] = 0;
    for (std::int64_t row = begin; row < end; ++row) {
      const Number total = log_sum_exp({&x.values[row * x.width()], &x.values[row * x.width()] + x.width()});
      for (std::int64_t i = std::ssize(states) - 1; i >= 0; --i) {
        const std::int64_t first =
            i >= 2 && states[i] != states[i - 2] ? i - 2 : std::max<std::int64_t>(i - 1, 0);
        scores[i] =
            log_sum_exp({scores.begin() + first, scores.begin() + i + 1}) + x.at(row, states[i]) - total;
      }
    }
    return 0 - log_sum_exp({scores.end() - std::min<std::int64_t>(2, std::ssize(scores)), scores.end()});
  });
}

class Losses : public testing::Test {
 protected:
  Array scores(DType dtype, const Ints& lengths, std::int64_t width, Number scale) {
    return mapped(random.ragged(dtype, lengths, width), dtype, [&](Number value) { return value * scale; });
  }

  Case crf(const Ints& lengths, std::int64_t tags, DType dtype = DType::float32, Number scale = 1) {
    return {"linear_chain_crf",
            {{"x", scores(dtype, lengths, tags, scale)},
             {"transition", random.array(dtype, {tags + 2, tags})},
             {"label", random.ragged_ids(random.one_of(id_dtypes), lengths, tags)}}};
  }

  /// The blank is the last class.
  Case ctc(const Ints& lengths, const Ints& label_lengths, std::int64_t classes, DType dtype = DType::float32,
           Number scale = 1) {
    return {"ctc_loss",
            {{"x", scores(dtype, lengths, classes, scale)},
             {"label", random.ragged_ids(random.one_of(id_dtypes), label_lengths, classes - 1)}},
            {{"blank", classes - 1}}};
  }

  static void check(const Case& call) {
    const Reference plain = call.op == "ctc_loss" ? plain_ctc : plain_crf;
    const DType dtype = input(call, "x").dtype;
    expect_outputs(
        call, plain(call),
        {.ulps = size_of(dtype) == 2 ? 1.0 : 16.0, .absolute = dtype == DType::float64 ? 1e-13 : 2e-6});
    if (size_of(dtype) > 2) expect_true_gradients(call, 1e-5, plain);
  }

  Random random{1};
};

TEST_F(Losses, CrfMatchesPlainLoopsForAnyNumberOfTags) {
  for (const std::int64_t tags : {1, 2, 7, 8, 9, 17, 33}) check(crf(random.lengths(12, 9), tags));
  for (const DType dtype : float_dtypes) check(crf({5, 0, 1, 30}, 5, dtype));
}

TEST_F(Losses, CtcMatchesPlainLoopsForAnyNumberOfLabels) {
  for (const std::int64_t classes : {2, 5, 29}) {
    check(ctc({40, 0, 0, 3, 25, 1, 50, 2, 17}, {7, 0, 1, 0, 8, 1, 17, 3, 9}, classes));
  }
  for (const DType dtype : float_dtypes) check(ctc({5, 0, 1, 30}, {2, 0, 1, 9}, 5, dtype));
  check(ctc({4, 2}, {0, 0}, 3));
}

TEST_F(Losses, ManySequencesAreSharedAmongThreads) {
  check(crf(random.lengths(300, 20), 9));
  check(ctc(Ints(70, 30), random.lengths(70, 12), 6));
}

TEST_F(Losses, LongSequencesAndLargeScoresStayAccurate) {
  for (const Number scale : {1, 1000}) {
    check(crf({2000, 3}, 4, DType::float32, scale));
    check(ctc({1000, 3}, {30, 1}, 6, DType::float32, scale));
  }
}

TEST_F(Losses, MinusInfinityForbidsAPath) {
  Case call = crf({4, 3}, 3);
  std::get<Array>(call.inputs["label"]).values = {0, 1, 1, 2, 2, 0, 1};
  std::get<Array>(call.inputs["transition"]).values[(2 + 2) * 3 + 0] = -inf;
  std::get<Array>(call.inputs["x"]).values[1] = -inf;
  check(call);
  const Array x_grad = read(std::get<Tensor>(differentiated(call.op, call_of(call)).input_grads.at("x")));
  EXPECT_EQ(Numbers(x_grad.values.begin() + 12, x_grad.values.end()), Numbers(9, 0));
}

TEST_F(Losses, NanStaysInItsSequence) {
  for (Case call : {crf({3, 5, 4}, 3), ctc({3, 5, 4}, {1, 2, 1}, 3)}) {
    std::get<Array>(call.inputs["x"]).values[std::size_t{4} * 3] = nan;
    EXPECT_TRUE(std::isnan(output_of(call).values[1]));
    const Array x_grad = read(std::get<Tensor>(differentiated(call.op, call_of(call)).input_grads.at("x")));
    for (const std::int64_t row : {0, 1, 2, 8, 9, 10, 11}) {
      EXPECT_TRUE(std::isfinite(x_grad.at(row, 0))) << call.op;
    }
  }
}

TEST_F(Losses, BadLabelsAreRefused) {
  Case call = ctc({3}, {2}, 4);
  std::get<Array>(call.inputs["label"]).values = {0, 3};
  expect_refusal(call, StatusCode::out_of_range, "label holds the blank at position 1");
  std::get<Array>(call.inputs["label"]).values = {4, 3};
  expect_refusal(call, StatusCode::out_of_range, "label holds 4 at position 0");
  call.attrs["blank"] = 4;
  expect_refusal(call, StatusCode::invalid_argument, "blank is 4");

  call = crf({2}, 3, DType::float16);
  std::get<Array>(call.inputs["label"]).values = {0, -1};
  expect_refusal(call, StatusCode::out_of_range, "label holds -1 at position 1");
}

}  // namespace
}  // namespace raglan::test
