// `lstm`, `gru` and `rnn`.
#include "tests/support/batch.h"
#include "tests/support/gradients.h"
#include "tests/support/plain_layers.h"

namespace raglan::test {
namespace {

constexpr Tolerance close{.ulps = 16, .absolute = 4e-6};

const std::vector<Stacked> cells{{.op = "lstm"}, {.op = "lstm", .projection = 2},
                                 {.op = "gru"},  {.op = "gru", .linear_before_reset = false},
                                 {.op = "rnn"},  {.op = "rnn", .nonlinearity = "relu"}};

void check_stack(const Stacked& stack, const Case& call) {
  expect_outputs(call, stack.plain_outputs(call), close);
}

TEST(Recurrent, TwoBidirectionalLayersOf200MatchFloat64OnSentences) {
  // The lengths of the first sentences in bench/data/sentences.txt.
  const Ints lengths{35, 52, 40, 18, 12, 30, 15, 47, 58, 23, 16, 24, 27, 22, 24, 28, 17, 17, 75, 35};
  const Stacked stack{.op = "lstm", .input = 200, .hidden = 200, .layers = 2, .bidirectional = true};
  Random random(1);
  check_stack(stack, stack.random_case(random, lengths));
}

TEST(Recurrent, EachCellMatchesPlainLoopsAtEveryWidth) {
  Random random(2);
  for (Stacked stack : cells) {
    for (const std::int64_t hidden : {1, 7, 16, 17, 32, 48, 64, 65, 130}) {
      stack.hidden = hidden;
      stack.input = random.between(1, 40);
      if (stack.projection > 0) stack.projection = random.between(1, hidden + 20);
      check_stack(stack, stack.random_case(random, random.lengths(9, 7)));
    }
  }
}

TEST(Recurrent, LayersDirectionsBiasesAndStatesCombine) {
  Random random(3);
  for (Stacked stack : cells) {
    for (int mix = 0; mix < 12; ++mix) {
      stack.layers = mix % 3 + 1;
      stack.bidirectional = mix % 2 == 1;
      stack.bias = mix % 4 < 2;
      check_stack(stack, stack.random_case(random, random.lengths(6, 5), mix < 6));
    }
  }
}

TEST(Recurrent, GradientsMatchPlainLoops) {
  Random random(20);
  for (Stacked stack : cells) {
    for (int mix = 0; const std::int64_t hidden : {1, 7, 16, 19}) {
      stack.hidden = hidden;
      stack.layers = mix % 3 + 1;
      stack.bidirectional = mix % 2 == 1;
      stack.bias = mix != 2;
      const Case call = stack.random_case(random, {3, 0, 6, 1, 3}, mix++ > 0);
      expect_true_gradients(call, 1e-5, [&](const Case& wide) { return stack.plain_outputs(wide); });
    }
  }
}

TEST(Recurrent, TheForwardPassOfTrainingGivesTheSameOutputsAndSavesForItsBackwardPass) {
  Random random(21);
  const Stacked stack{.op = "lstm", .hidden = 20, .layers = 2, .bidirectional = true};
  const registry::Call call = call_of(stack.random_case(random, {3, 0, 6}, false));
  const auto& x = call.input<Tensor>("x");
  const auto& weights = call.input<TensorList>("weights");
  const LstmOptions options{.num_layers = 2, .bidirectional = true};
  const LstmOutputs expected = *lstm(x, weights, options);
  const auto [out, h_n, c_n, saved] = *lstm_forward(x, weights, options);
  EXPECT_TRUE(same_bits(out, expected.out) && same_bits(h_n, expected.h_n) && same_bits(c_n, expected.c_n));

  Tensor from_saved;
  Tensor recomputed;
  lstm_backward({.c_n_grad = c_n, .saved = saved, .x_grad = &from_saved}, x, weights, options)
      .throw_if_error();
  lstm_backward({.c_n_grad = c_n, .x_grad = &recomputed}, x, weights, options).throw_if_error();
  EXPECT_TRUE(same_bits(from_saved, recomputed));
  EXPECT_TRUE(
      refused(lstm_backward({.out_grad = out, .saved = out, .x_grad = &recomputed}, x, weights, options),
              StatusCode::invalid_shape, "saved is float32 of shape [9, 40]"));
  EXPECT_TRUE(refused(lstm_backward({.out_grad = out, .h_0_grad = &recomputed}, x, weights, options),
                      StatusCode::invalid_argument, "h_0 is not given"));
}

TEST(Recurrent, LengthsMayBeZeroAndInAnyOrder) {
  Random random(4);
  for (Stacked stack : cells) {
    stack.bidirectional = true;
    for (const Ints& lengths :
         {Ints{}, {0, 0}, {1}, {0, 1, 0, 110, 2, 0}, Ints(210, 2), random.lengths(300, 12)}) {
      check_stack(stack, stack.random_case(random, lengths));
    }
  }
}

TEST(Recurrent, ThreadsThatShareTheStepsOfOneSequenceKeepItsBits) {
  Random random(5);
  for (Stacked stack : cells) {
    stack.hidden = stack.op == "rnn" ? 530 : 270;
    if (stack.projection > 0) stack.projection = 200;
    check_stack(stack, stack.random_case(random, {4, 0, 1}));
  }
}

TEST(Recurrent, OnlyTheLastLevelCounts) {
  Random random(6);
  Case call = cells[0].random_case(random, {2, 0, 3, 1});
  Levels& lod = std::get<Array>(call.inputs["x"]).lod;
  lod.insert(lod.begin(), {0, 3, 3, 4});
  check_stack(cells[0], call);
}

TEST(Recurrent, ASequenceGivesTheSameBitsInAnyBatch) {
  Random random(7);
  for (Stacked stack : cells) {
    stack.input = 21;
    stack.hidden = 70;
    stack.layers = 2;
    stack.bidirectional = true;
    expect_independent_sequences(
        stack.random_case(random, {3, 0, 30, 9, 9, 1, 12, 17, 8, 2, 20, 11, 14}, false));
  }
}

TEST(Recurrent, NanStaysInItsSequence) {
  Random random(8);
  for (const Stacked& stack : cells) {
    Case call = stack.random_case(random, {3, 4, 3});
    std::get<Array>(call.inputs["x"]).values[4 * stack.input] = nan;
    check_stack(stack, call);
  }
}

TEST(Recurrent, GatesSaturate) {
  Random random(9);
  for (Stacked stack : std::span(cells).first(5)) {
    stack.input = 1;
    Case call = stack.random_case(random, {3, 3});
    std::get<Array>(call.inputs["x"]).values = {1e4, -1e30, inf, -inf, 1e38, -3e3};
    check_stack(stack, call);
  }
}

TEST(Recurrent, RefusalsNameTheTensor) {
  Random random(10);
  const Stacked stack{.op = "lstm", .layers = 2, .bidirectional = true};
  const Case good = stack.random_case(random, {2, 1});
  const auto with = [&](const std::string& name, const Argument& input) {
    Case call = good;
    call.inputs[name] = input;
    return call;
  };
  Arrays weights = std::get<Arrays>(good.inputs.at("weights"));
  weights[12] = random.array(DType::float32, {20, 5});
  expect_refusal(with("weights", weights), StatusCode::invalid_shape,
                 "weights[12] (w_ih of layer 1, reverse) has shape [20, 5], expected [20, 10]");
  weights.pop_back();
  expect_refusal(with("weights", weights), StatusCode::invalid_shape, "weights has 15 tensors");
  expect_refusal(with("c_0", random.array(DType::float32, {4, 3, 5})), StatusCode::invalid_shape,
                 "c_0 has shape [4, 3, 5], expected [4, 2, 5]");
  expect_refusal(with("x", random.ragged(DType::float32, {2, 1}, 4)), StatusCode::invalid_shape,
                 "x has shape [3, 4], expected rows of 3");
  expect_refusal(with("x", random.array(DType::float32, {3, 3})), StatusCode::invalid_lod, "x");
}

}  // namespace
}  // namespace raglan::test
