// The frequencies and the angles are rounded to `float32` where transformers rounds them. At position 8,192,
// one unit in the last place of a frequency moves an angle by 0.0005.
#include "models/blocks/rotary.h"

#include <raglan/ops/rotary_embedding.h>

#include <cmath>
#include <numbers>
#include <set>

namespace raglan::models {
namespace {

constexpr double turn = 2 * std::numbers::pi;

float positive(const JsonFile& config, const std::string& key, double otherwise = 0) {
  const auto value = static_cast<float>(config.number(key, otherwise));
  if (!(value > 0) || std::isinf(value)) config.refuse_value(key, "a number above 0");
  return value;
}

/// The length that the model was trained on before it was extended.
float original_length(const JsonFile& config, const std::string& key) {
  const std::string name = "original_max_position_embeddings";
  // transformers applies the top-level value only if all the layers have the same settings.
  const bool is_for_some_layers = key.find('/') != std::string::npos;
  return positive(config, config.has(name) && !is_for_some_layers ? name

                          : config.has(key + "/" + name) ? key + "/" + name
                                                         : "max_position_embeddings");
}

void check_keys(const JsonFile& config, const std::string& key) {
  const std::set<std::string_view> known{"attention_factor",
                                         "beta_fast",
                                         "beta_slow",
                                         "factor",
                                         "high_freq_factor",
                                         "low_freq_factor",
                                         "mscale",
                                         "mscale_all_dim",
                                         "original_max_position_embeddings",
                                         "partial_rotary_factor",
                                         "rope_theta",
                                         "rope_type",
                                         "truncate",
                                         "type"};
  for (const auto& [name, value] : config.at(key).items()) {
    if (!known.contains(name) && !value.is_null()) config.refuse_unimplemented(key);
  }
  for (const std::string& partial : {std::string("partial_rotary_factor"), key + "/partial_rotary_factor"}) {
    if (config.number(partial, 1) != 1) config.refuse_unimplemented(partial);
  }
}

}  // namespace

Rotary::Rotary(const JsonFile& config, const std::string& key, double base, std::int64_t head_size) {
  enum class Scaling : std::uint8_t { none, linear, llama3, yarn };
  // Dynamic scaling changes nothing up to `max_position_embeddings`, and no text may be longer.
  const auto scaling = config.chosen<Scaling>(key + (config.has(key + "/rope_type") ? "/rope_type" : "/type"),
                                              {{"default", Scaling::none},
                                               {"dynamic", Scaling::none},
                                               {"linear", Scaling::linear},
                                               {"llama3", Scaling::llama3},
                                               {"yarn", Scaling::yarn}},
                                              "default");
  check_keys(config, key);
  if (head_size % 2 != 0 || head_size > 1 << 16) {
    refuse(StatusCode::unsupported, "its heads have {} features, expected an even number up to 65,536",
           head_size);
  }
  base = positive(config, key + "/rope_theta", base);
  const float divisor = scaling == Scaling::linear ? positive(config, key + "/factor") : 1;
  for (std::int64_t feature = 0; feature < head_size; feature += 2) {
    const float exponent = static_cast<float>(feature) / static_cast<float>(head_size);
    frequencies_.push_back(1 / static_cast<float>(std::pow(base, exponent)) / divisor);
  }
  if (scaling == Scaling::llama3) scale_as_llama3(config, key);
  if (scaling == Scaling::yarn) scale_as_yarn(config, key, base);
}

// Low frequencies are divided by `factor`, high ones are kept, and those between are interpolated.
void Rotary::scale_as_llama3(const JsonFile& config, const std::string& key) {
  const float factor = positive(config, key + "/factor");
  const float low = positive(config, key + "/low_freq_factor");
  const float high = positive(config, key + "/high_freq_factor");
  if (high <= low) config.refuse_value(key + "/high_freq_factor", "more than low_freq_factor");
  for (const float length = original_length(config, key); float& frequency : frequencies_) {
    const float turns = length / (static_cast<float>(turn) / frequency);
    const float kept = std::clamp((turns - low) / (high - low), 0.0F, 1.0F);
    frequency = (1 - kept) * frequency / factor + kept * frequency;
  }
}

// YaRN blends in the same way, but linearly in the frequency's index, and multiplies the cosines and sines by
// `attention_factor`.
void Rotary::scale_as_yarn(const JsonFile& config, const std::string& key, double base) {
  const double length = original_length(config, key);
  const float factor =
      positive(config, key + "/factor", config.number("max_position_embeddings", 0) / length);
  const auto pairs = static_cast<double>(frequencies_.size());
  const auto pair_with_turns = [&](const char* name, double otherwise) {
    return pairs * std::log(length / (positive(config, key + name, otherwise) * turn)) / std::log(base);
  };
  const bool rounds = config.flag(key + "/truncate", !config.at(key).contains("truncate"));
  const double fast = pair_with_turns("/beta_fast", 32);
  const double slow = pair_with_turns("/beta_slow", 1);
  const double first = std::max(rounds ? std::floor(fast) : fast, 0.0);
  const double last = std::min(rounds ? std::ceil(slow) : slow, 2 * pairs - 1);
  for (double pair = 0; float& frequency : frequencies_) {
    const auto slowed =
        static_cast<float>(std::clamp((pair++ - first) / (last == first ? 0.001 : last - first), 0.0, 1.0));
    frequency = frequency / factor * slowed + frequency * (1 - slowed);
  }

  const auto growth = [&](double rate) { return factor <= 1 ? 1 : 0.1 * rate * std::log(factor) + 1; };
  const double own_rate = config.number(key + "/mscale", 0);
  const double shared_rate = config.number(key + "/mscale_all_dim", 0);
  magnitude_ = positive(config, key + "/attention_factor",
                        own_rate > 0 && shared_rate > 0 ? growth(own_rate) / growth(shared_rate) : growth(1));
}

// The tables are computed for each batch, which takes a negligible part of its time. Keeping them for all
// the model's positions could take 64 MB.
Rotation Rotary::for_batch(const Lod& lod, const Context& context) const {
  const std::int64_t positions = std::ranges::max(lod.lengths(0));
  std::vector<float> cosines;
  std::vector<float> sines;
  for (std::int64_t position = 0; position < positions; ++position) {
    for (const float frequency : frequencies_) {
      const float angle = static_cast<float>(position) * frequency;
      cosines.push_back(std::cos(angle) * magnitude_);
      sines.push_back(std::sin(angle) * magnitude_);
    }
  }
  const auto table = [&](std::span<const float> values) {
    return *Tensor::from_values(values, {positions, std::ssize(frequencies_)}, context);
  };
  return {table(cosines), table(sines)};
}

Tensor Rotation::operator()(const Tensor& x, const Context& context) const {
  return *rotary_embedding(x, cos, sin, {}, context);
}

}  // namespace raglan::models
