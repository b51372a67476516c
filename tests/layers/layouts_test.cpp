// Checks that a layer gives the same bits from each library's weight layout as from PyTorch's.
#include "tests/layers/fixture.h"

namespace raglan::test {
namespace {

/// Concatenates `parts`, reordering the gate blocks of each part as `gates` lists them.
Tensor joined(const Arrays& parts, const Ints& shape, const Ints& gates = {0}) {
  Array all{.shape = shape};
  for (const Array& part : parts) {
    const std::int64_t each = std::ssize(part.values) / std::ssize(gates);
    for (const std::int64_t gate : gates) {
      all.values.insert(all.values.end(), part.values.begin() + gate * each,
                        part.values.begin() + (gate + 1) * each);
    }
  }
  return tensor_of(all);
}

class Layouts : public LayerTest {
 protected:
  template <class Layer>
  [[nodiscard]] Array out_of(const Result<Layer>& layer) const {
    return read((*layer)(x, {}, on)->out);
  }

  static NamedTensors onnx_of(const Stacked& stack, const Arrays& weights, const Ints& gates) {
    const std::int64_t height = stack.gates() * stack.hidden;
    NamedTensors named;
    for (std::int64_t layer = 0; layer < stack.layers; ++layer) {
      const auto at = [&](int place) { return weights[layer * 8 + place]; };
      const std::string end = stack.layers > 1 ? "_l" + std::to_string(layer) : "";
      named["W" + end] = joined({at(0), at(4)}, {2, height, at(0).width()}, gates);
      named["R" + end] = joined({at(1), at(5)}, {2, height, stack.hidden}, gates);
      named["B" + end] = joined({at(2), at(3), at(6), at(7)}, {2, 2 * height}, gates);
    }
    return named;
  }

  const Stacked lstm{.op = "lstm", .layers = 2, .bidirectional = true};
  const Arrays weights = lstm.random_weights(random);
  NamedTensors named = state_dict(lstm, weights);
  const Tensor x = there(random.ragged(DType::float32, {4, 0, 2}, lstm.input));
  const Array expected = out_of(LSTM::make(named, {}, on));
};

TEST_F(Layouts, Onnx) {
  constexpr WeightLayout onnx = WeightLayout::onnx;
  EXPECT_TRUE(
      matches(out_of(LSTM::make(onnx_of(lstm, weights, {0, 3, 1, 2}), {.layout = onnx}, on)), expected));

  const Stacked gru{.op = "gru", .bidirectional = true};
  const Arrays own = gru.random_weights(random);
  const NamedTensors node = onnx_of(gru, own, {1, 0, 2});
  const Array resetting_first = out_of(GRU::make(state_dict(gru, own), {.linear_before_reset = false}, on));
  EXPECT_TRUE(matches(out_of(GRU::make(node, {.layout = onnx}, on)), resetting_first));
  EXPECT_TRUE(
      matches(out_of(GRU::from_list({node.at("W"), node.at("R"), node.at("B")}, {.layout = onnx}, on)),
              resetting_first));
}

TEST_F(Layouts, Mxnet) {
  Arrays matrices_first;
  NamedTensors gluon;
  for (std::size_t i = 0; i < weights.size(); ++i) {
    const std::array roles{"_i2h_weight", "_h2h_weight", "_i2h_bias", "_h2h_bias"};
    gluon[(i % 8 < 4 ? "lstm0_l" : "lstm0_r") + std::to_string(i / 8) + roles.at(i % 4)] =
        tensor_of(weights[i]);
    matrices_first.push_back(weights[i]);
  }
  std::ranges::stable_partition(matrices_first, [](const Array& array) { return array.shape.size() == 2; });
  EXPECT_TRUE(matches(out_of(LSTM::make(gluon, {.layout = WeightLayout::mxnet}, on)), expected));

  const NamedTensors flat{{"parameters", joined(matrices_first, {1080})}};
  RecurrentOptions options{.layout = WeightLayout::mxnet, .num_layers = 2, .bidirectional = true};
  EXPECT_TRUE(
      refused(LSTM::make(flat, options, on).status(), StatusCode::invalid_argument, "give hidden_size"));
  options.hidden_size = 7;
  EXPECT_TRUE(refused(LSTM::make(flat, options, on).status(), StatusCode::invalid_shape,
                      "parameters has 1080 elements"));
  options.hidden_size = 5;
  EXPECT_TRUE(matches(out_of(LSTM::make(flat, options, on)), expected));
}

TEST_F(Layouts, PaddlesIsAnFcAndThenItsOperator) {
  const auto parameters = [&](std::int64_t width, std::int64_t bias_width) {
    return NamedTensors{{"fc_w", there(weights_for(random, {3, width}, 3))},
                        {"fc_bias", there(weights_for(random, {width}, 4))},
                        {"w", there(weights_for(random, {5, width}, 5))},
                        {"bias", there(weights_for(random, {1, bias_width}, 4))}};
  };
  const auto projected = [&](NamedTensors& own) { return *fc(x, own["fc_w"], {.bias = own["fc_bias"]}, on); };
  for (const bool flag : {false, true}) {
    NamedTensors own = parameters(20, flag ? 35 : 20);
    EXPECT_TRUE(
        matches(out_of(LSTM::make(own, {.layout = WeightLayout::paddle, .is_reverse = flag}, on)),
                read(dynamic_lstm(projected(own), own["w"],
                                  {.bias = own["bias"], .use_peepholes = flag, .is_reverse = flag}, on)
                         ->out)));
    own = parameters(15, 15);
    EXPECT_TRUE(matches(
        out_of(GRU::make(own, {.layout = WeightLayout::paddle, .origin_mode = flag}, on)),
        read(*dynamic_gru(projected(own), own["w"], {.bias = own["bias"], .origin_mode = flag}, on))));
  }
}

TEST_F(Layouts, HalfWeightsAreWidened) {
  NamedTensors halves;
  for (auto& [name, tensor] : named) {
    tensor = *cast(halves[name] = *cast(tensor, DType::bfloat16), DType::float32);
  }
  EXPECT_TRUE(matches(out_of(LSTM::make(halves, {}, on)), out_of(LSTM::make(named, {}, on))));
}

TEST_F(Layouts, APrefixPicksOneOfAModelsLayers) {
  NamedTensors model = state_dict(lstm, weights, "encoder.");
  model.merge(state_dict(lstm, lstm.random_weights(random), "decoder."));
  model["head.weight"] = Tensor();
  EXPECT_TRUE(refused(LSTM::make(model, {}, on).status(), StatusCode::invalid_argument, "give a prefix"));
  EXPECT_TRUE(matches(out_of(LSTM::make(model, {.prefix = "encoder"}, on)), expected));
  EXPECT_TRUE(refused(LSTM::make(model, {.prefix = "other."}, on).status(), StatusCode::invalid_argument,
                      "no other.weight_ih_l0"));
}

TEST_F(Layouts, EachMissingOrMisshapenTensorIsNamed) {
  for (const auto& [layout, whole] :
       {std::pair(WeightLayout::pytorch, named), {WeightLayout::onnx, onnx_of(lstm, weights, {0})}}) {
    for (const auto& [name, tensor] : whole) {
      NamedTensors broken = whole;
      const auto status = [&] { return LSTM::make(broken, {.layout = layout}, on).status(); };
      broken[name] = *slice(tensor, tensor.rank() == 3 ? 1 : 0, {.start = 1});
      EXPECT_TRUE(refused(status(), StatusCode::invalid_shape, name + " has shape"));
      broken[name] = *cast(tensor, DType::int32);
      EXPECT_TRUE(refused(status(), StatusCode::invalid_dtype, name + " has dtype int32"));
      broken.erase(name);
      EXPECT_TRUE(refused(status(), StatusCode::invalid_argument, "weights has no " + name));
    }
  }
}

TEST_F(Layouts, AWeightUnderAnotherNameIsNeverLeftOut) {
  for (const std::string part : {"_l1", "bias_"}) {
    for (const auto& [before, after] : {std::pair("", "_orig"),
                                        {"", "_g"},
                                        {"parametrizations.", ".original"},
                                        {"raw_", ""},
                                        {"base.", ""}}) {
      NamedTensors renamed;
      for (const auto& [name, tensor] : named) {
        renamed["rnn." + (name.find(part) == std::string::npos ? name : before + name + after)] = tensor;
      }
      EXPECT_TRUE(
          refused(LSTM::make(renamed, {}, on).status(), StatusCode::invalid_argument, "does not use"));
    }
  }
  NamedTensors with_others = named;
  for (const char* name : {"bias", "weight", "head.bias"}) with_others[name] = Tensor();
  EXPECT_TRUE(matches(out_of(LSTM::make(with_others, {}, on)), expected));
}

TEST_F(Layouts, OptionsMustFitTheWeightsAndTheLayer) {
  EXPECT_TRUE(refused(LSTM::make(named, {.num_layers = 3}, on).status(), StatusCode::invalid_argument,
                      "num_layers is 3, but the weights have 2"));
  EXPECT_TRUE(refused(LSTM::make(named, {.is_reverse = true}, on).status(), StatusCode::invalid_argument,
                      "only for one direction"));
  EXPECT_TRUE(refused(LSTM::make(named, {.linear_before_reset = true}, on).status(),
                      StatusCode::invalid_argument, "only for a GRU"));
  EXPECT_TRUE(refused(GRU::make(named, {}, on).status(), StatusCode::invalid_shape,
                      "weight_hh_l0 has shape [20, 5], expected [3H, H]"));
  EXPECT_TRUE(refused(LSTM::make(named, {.layout = WeightLayout::onnx}, on).status(),
                      StatusCode::invalid_argument, "it has bias_hh_l0, "));
}

}  // namespace
}  // namespace raglan::test
