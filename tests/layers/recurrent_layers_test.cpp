// What `LSTM`, `GRU` and `RNN` promise beyond their operators.
#include <thread>

#include "tests/layers/fixture.h"
#include "tests/support/pools.h"

namespace raglan::test {
namespace {

class RecurrentLayers : public LayerTest {
 protected:
  template <class Layer>
  void expect_bits_of_operator(const Stacked& stack, RecurrentOptions options = {}) {
    const Case call = stack.random_case(random, {3, 0, 9, 1});
    const auto& weights = std::get<Arrays>(call.inputs.at("weights"));
    InitialState state{.h_0 = input(call, "h_0")};
    if (stack.op == "lstm") state.c_0 = input(call, "c_0");

    const Layer named = *Layer::make(state_dict(stack, weights, "encoder.rnn."), options, on);
    EXPECT_EQ((Ints{named.input_size(), named.hidden_size(), named.proj_size(), named.num_layers(),
                    named.bidirectional()}),
              (Ints{stack.input, stack.hidden, stack.projection, stack.layers, stack.bidirectional}));
    options.num_layers = stack.layers;
    options.bidirectional = stack.bidirectional;
    options.bias = stack.bias;
    options.proj_size = stack.projection;
    for (const Layer& layer : {named, *Layer::from_list(tensors_of(weights), options, on)}) {
      const auto outputs = *layer(input(call, "x"), state, on);
      EXPECT_TRUE(matches(read(outputs.out), output_of(call)));
      EXPECT_TRUE(matches(read(outputs.h_n), std::get<Array>(stack.plain_outputs(call).at("h_n")),
                          {.absolute = 1e-5}));
      EXPECT_EQ(layer.spec(input(call, "x"), state)->h_n, outputs.h_n.spec());
    }
  }

  const Stacked deep{.op = "lstm", .input = 20, .hidden = 70, .layers = 2};
  const Arrays deep_weights = deep.random_weights(random);
};

TEST_F(RecurrentLayers, GiveTheBitsOfTheirOperators) {
  expect_bits_of_operator<LSTM>({.op = "lstm", .layers = 3, .bidirectional = true});
  expect_bits_of_operator<LSTM>({.op = "lstm", .hidden = 40, .layers = 2, .bias = false, .projection = 17});
  expect_bits_of_operator<GRU>({.op = "gru", .bidirectional = true});
  expect_bits_of_operator<GRU>({.op = "gru", .linear_before_reset = false}, {.linear_before_reset = false});
  expect_bits_of_operator<RNN>({.op = "rnn", .layers = 2, .nonlinearity = "relu"},
                               {.nonlinearity = Nonlinearity::relu});
}

TEST_F(RecurrentLayers, StreamsFedInChunksGiveTheSameBitsAsWhole) {
  const LSTM layer = *LSTM::make(state_dict(deep, deep_weights), {}, on);
  const Array x = random.ragged(DType::float32, {120, 7, 30}, deep.input);
  const LstmOutputs whole = *layer(there(x), {}, on);

  Tensor h = *fill_constant({2, 3, deep.hidden}, DType::float32, 0, on);
  Tensor c = *h.clone(on);
  Array joined = mapped(read(whole.out), DType::float32, [](Number) { return nan; });
  Ints fed(x.lod[0].begin(), x.lod[0].end() - 1);
  for (const Ints& lengths : {Ints{1, 1, 0}, {100, 0, 13}, {0, 0, 0}, {19, 6, 17}}) {
    Array chunk = x.without_rows();
    Ints rows;
    for (std::size_t s = 0; s < lengths.size(); ++s) {
      for (std::int64_t t = 0; t < lengths[s]; ++t) chunk.append_row(x, rows.emplace_back(fed[s]++));
    }
    chunk.lod = {offsets_of(lengths)};
    Tensor out = *Tensor::empty(layer.spec(there(chunk))->out, on);
    ASSERT_TRUE(layer.into(out, h, c, there(chunk), {h, c}, on).ok());
    const Array part = read(out);
    for (std::int64_t i = 0; i < part.rows(); ++i) {
      std::copy_n(part.values.begin() + i * deep.hidden, deep.hidden,
                  joined.values.begin() + rows[i] * deep.hidden);
    }
  }
  EXPECT_TRUE(matches(joined, read(whole.out)));
  EXPECT_TRUE(matches(read(h), read(whole.h_n)));
  EXPECT_TRUE(matches(read(c), read(whole.c_n)));
}

TEST_F(RecurrentLayers, ManyThreadsMayCallOneAtOnce) {
  const Context& shared = tests_gpu() ? on : with_threads(2);
  const LSTM layer = *LSTM::make(state_dict(deep, deep_weights), {}, shared);
  const Linear head =
      *Linear::make(tensor_of(weights_for(random, {deep.hidden, 9}, 70)), WeightOrder::in_out, {}, shared);
  const auto model = [&](const Tensor& x) { return read(*head(layer(x, {}, shared)->out, shared)); };

  std::vector<std::pair<Tensor, Array>> calls;
  for (int caller = 0; caller < 8; ++caller) {
    const Tensor x = there(random.ragged(DType::float32, random.lengths(1 + 4 * caller, 10), deep.input));
    calls.emplace_back(x, model(x));
  }
  std::vector<std::jthread> callers;
  callers.reserve(calls.size());
  for (const auto& call : calls) {
    callers.emplace_back([&] {
      for (int repeat = 0; repeat < (tests_gpu() ? 2 : 40); ++repeat) {
        ASSERT_TRUE(matches(model(call.first), call.second));
      }
    });
  }
}

TEST_F(RecurrentLayers, ACallIsCheckedBeforeAnythingIsWritten) {
  const GRU layer =
      *GRU::from_list(tensors_of(Stacked{.op = "gru", .input = 5}.random_weights(random)), {}, on);
  Tensor x = there(random.ragged(DType::float32, {2, 1}, 5));
  const Array before = random.array(DType::float32, {1, 2, 5});
  Tensor h_n = there(before);
  Tensor out = *Tensor::empty(x.spec(), on);
  EXPECT_TRUE(refused(layer.into(x, h_n, x, {}, on), StatusCode::overlap, "GRU: out overlaps x"));
  EXPECT_TRUE(refused(layer.into(h_n, h_n, x, {}, on), StatusCode::invalid_shape, "out has shape [1, 2, 5]"));
  EXPECT_TRUE(refused(layer.into(out, h_n, x, {.h_0 = x}, on), StatusCode::invalid_shape,
                      "h_0 has shape [3, 5], expected [1, 2, 5]"));
  EXPECT_TRUE(refused(layer.into(out, h_n, x, {.c_0 = h_n}, on), StatusCode::invalid_argument,
                      "c_0 is only for an LSTM"));
  EXPECT_TRUE(refused(layer.into(out, h_n, *x.with_lod({}), {}, on), StatusCode::invalid_lod, "x"));
  EXPECT_TRUE(matches(read(h_n), before));
}

}  // namespace
}  // namespace raglan::test
