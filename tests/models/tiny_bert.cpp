#include "tests/models/tiny_bert.h"

#include <raglan/io.h>

#include <numeric>

namespace raglan::test {
namespace {

constexpr std::int64_t inner = 40;
constexpr std::int64_t depth = TinyBert::width / TinyBert::heads;
constexpr double epsilon = 0.01;
const std::array<std::string, 2> blocks{"encoder.layer.0.", "encoder.layer.1."};

}  // namespace

TinyBert::TinyBert(DType dtype) {
  files["config.json"] = {{"model_type", "bert"},
                          {"architectures", {"BertForSequenceClassification"}},
                          {"hidden_size", width},
                          {"intermediate_size", inner},
                          {"num_hidden_layers", blocks.size()},
                          {"num_attention_heads", heads},
                          {"vocab_size", words},
                          {"max_position_embeddings", positions},
                          {"layer_norm_eps", epsilon}};
  Random random(1);
  const auto add = [&](const std::string& name, const Ints& shape) {
    weights[name + ".weight"] = weights_for(random, shape, shape.size() == 1 ? 1 : 4, dtype);
    if (!name.ends_with("_embeddings")) weights[name + ".bias"] = weights_for(random, {shape[0]}, 16, dtype);
  };
  add("embeddings.word_embeddings", {words, width});
  add("embeddings.position_embeddings", {positions, width});
  add("embeddings.token_type_embeddings", {2, width});
  add("embeddings.LayerNorm", {width});
  for (const std::string& block : blocks) {
    for (const char* name : {"self.query", "self.key", "self.value", "output.dense"}) {
      add(block + "attention." + name, {width, width});
    }
    add(block + "attention.output.LayerNorm", {width});
    add(block + "intermediate.dense", {inner, width});
    add(block + "output.dense", {width, inner});
    add(block + "output.LayerNorm", {width});
  }
  add("pooler.dense", {width, width});
  add("classifier", {labels, width});
}

std::filesystem::path TinyBert::save(const std::string& prefix) {
  for (const auto& [name, settings] : files) folder.write(name, settings.dump());
  NamedTensors tensors;
  for (const auto& [name, array] : weights) {
    tensors[(name.starts_with("classifier") ? "" : prefix) + name] = tensor_of(array);
  }
  io::write_safetensors(folder.path() / "model.safetensors", tensors).throw_if_error();
  return folder.path();
}

Doubles TinyBert::linear(const std::string& name, const Doubles& x, const std::string& act) const {
  const Array& weight = weights.at(name + ".weight");
  Doubles out;
  for (auto row = weight.values.begin(); const Number bias : weights.at(name + ".bias").values) {
    out.push_back(activated(act, static_cast<double>(std::inner_product(x.begin(), x.end(), row, bias))));
    row += std::ssize(x);
  }
  return out;
}

Doubles TinyBert::normalized(const std::string& name, Doubles x, const Doubles& residual) const {
  std::ranges::transform(x, residual, x.begin(), std::plus());
  const double mean = std::reduce(x.begin(), x.end()) / width;
  const double stddev =
      std::sqrt(std::inner_product(x.begin(), x.end(), x.begin(), 0.0) / width - mean * mean + epsilon);
  const std::vector<Number>& scale = weights.at(name + ".weight").values;
  const std::vector<Number>& bias = weights.at(name + ".bias").values;
  for (std::int64_t i = 0; i < width; ++i) {
    x[i] = static_cast<double>((x[i] - mean) / stddev * scale[i] + bias[i]);
  }
  return x;
}

Doubles TinyBert::attended(const std::string& name, const Doubles& asking, const std::vector<Doubles>& keys,
                           const std::vector<Doubles>& values) const {
  const Doubles query = linear(name, asking);
  Doubles out(width);
  for (std::int64_t first = 0; first < width; first += depth) {
    double sum = 0;
    for (std::size_t key = 0; key < keys.size(); ++key) {
      const double term =
          std::exp(std::inner_product(&query[first], &query[first] + depth, &keys[key][first], 0.0) /
                   std::sqrt(depth));
      sum += term;
      for (std::int64_t i = first; i < first + depth; ++i) out[i] += term * values[key][i];
    }
    for (std::int64_t i = first; i < first + depth; ++i) out[i] /= sum;
  }
  return out;
}

std::vector<Doubles> TinyBert::states(const Ints& ids, const Ints& types) const {
  const auto embedding = [&](const std::string& kind, std::int64_t row) {
    const auto start = weights.at("embeddings." + kind + "_embeddings.weight").values.begin() + row * width;
    return Doubles(start, start + width);
  };
  std::vector<Doubles> rows;
  for (std::int64_t token = 0; token < std::ssize(ids); ++token) {
    Doubles x = embedding("word", ids[token]);
    std::ranges::transform(x, embedding("token_type", types[token]), x.begin(), std::plus());
    rows.push_back(normalized("embeddings.LayerNorm", x, embedding("position", token)));
  }
  for (const std::string& block : blocks) {
    std::vector<Doubles> keys;
    std::vector<Doubles> values;
    for (const Doubles& x : rows) {
      keys.push_back(linear(block + "attention.self.key", x));
      values.push_back(linear(block + "attention.self.value", x));
    }
    for (Doubles& x : rows) {
      const Doubles mixed =
          linear(block + "attention.output.dense", attended(block + "attention.self.query", x, keys, values));
      x = normalized(block + "attention.output.LayerNorm", mixed, x);
      x = normalized(block + "output.LayerNorm",
                     linear(block + "output.dense", linear(block + "intermediate.dense", x, "gelu")), x);
    }
  }
  return rows;
}

Doubles TinyBert::scores(const Doubles& first_state) const {
  return linear("classifier", linear("pooler.dense", first_state, "tanh"));
}

}  // namespace raglan::test
