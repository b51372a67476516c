#include "models/pooling.h"

#include <raglan/ops/concat.h>
#include <raglan/ops/elementwise_mul.h>
#include <raglan/ops/l2_normalize.h>
#include <raglan/ops/sequence_pool.h>

namespace raglan::models {
namespace {

constexpr PoolType weighted_mean = PoolType::sum;

void check_works_on_vectors(const JsonFile& config) {
  for (const char* key : {"module_input_name", "module_output_name"}) {
    config.chosen<bool>(key, {{"sentence_embedding", true}}, "sentence_embedding");
  }
}

Linear load_dense(const ModelFolder& folder, const std::string& subfolder, const Context& context) {
  const JsonFile config = folder.required_file(io::path_in(subfolder, "config.json"));
  config.refuse_other_keys({"activation_function", "bias", "in_features", "module_input_name",
                            "module_output_name", "out_features"});
  check_works_on_vectors(config);
  const auto activation = config.chosen<Activation>("activation_function",
                                                    {{"GELU", Activation::gelu},
                                                     {"Identity", Activation::identity},
                                                     {"ReLU", Activation::relu},
                                                     {"SiLU", Activation::silu},
                                                     {"Sigmoid", Activation::sigmoid},
                                                     {"Tanh", Activation::tanh}},
                                                    "Tanh");
  const Checkpoint checkpoint(folder.root, subfolder, context);
  return Weights(checkpoint, "linear.")
      .linear(config.size("in_features"), config.size("out_features"), config.flag("bias", true), activation);
}

/// Returns the weights of `weightedmean` pooling. A token's weight is proportional to its position, counted
/// from 1, and a text's weights add up to 1. The first `skipped` tokens get 0.
std::vector<float> rising_weights(const Lod& lod, std::int64_t skipped) {
  std::vector<float> weights;
  for (const std::int64_t length : lod.lengths(0)) {
    const double total =
        static_cast<double>(length - skipped) * static_cast<double>(length + skipped + 1) / 2;
    for (std::int64_t position = 1; position <= length; ++position) {
      weights.push_back(position > skipped ? static_cast<float>(static_cast<double>(position) / total) : 0);
    }
  }
  return weights;
}

}  // namespace

Pooling::Pooling(const ModelFolder& folder, const Context& context) {
  const JsonFile& modules = folder.modules;
  int index = 1;
  if (!folder.is_static && modules.has("1")) {
    modules.chosen<bool>("1/type", {{"Pooling", true}});
    read_modes(folder.required_file(io::path_in(modules.text("1/path"), "config.json")));
    ++index;
  }
  if (modes_.empty()) {
    const bool is_causal =
        !modules.exists() && folder.is_causal_lm() && folder.config.flag("is_causal", true);
    modes_.push_back(is_causal ? PoolType::last : PoolType::average);
  }
  for (; modules.has(format("{}", index)); ++index) {
    const std::string subfolder = modules.text(format("{}/path", index), "");
    if (modules.chosen<bool>(format("{}/type", index), {{"Dense", true}, {"Normalize", false}})) {
      steps_.emplace_back(load_dense(folder, subfolder, context));
    } else {
      if (!subfolder.empty()) check_works_on_vectors({folder.root, io::path_in(subfolder, "config.json")});
      steps_.emplace_back();
    }
  }
}

void Pooling::read_modes(const JsonFile& config) {
  config.refuse_other_keys({"embedding_dimension", "include_prompt", "pooling_mode", "pooling_mode_cls_token",
                            "pooling_mode_lasttoken", "pooling_mode_max_tokens",
                            "pooling_mode_mean_sqrt_len_tokens", "pooling_mode_mean_tokens",
                            "pooling_mode_weightedmean_tokens", "word_embedding_dimension"});
  includes_prompt_ = !config.is_null("include_prompt") && config.flag("include_prompt", true);
  const auto add = [&](const std::string& key) {
    modes_.push_back(config.chosen<PoolType>(key, {{"cls", PoolType::first},
                                                   {"max", PoolType::max},
                                                   {"mean", PoolType::average},
                                                   {"mean_sqrt_len_tokens", PoolType::sqrt},
                                                   {"weightedmean", weighted_mean},
                                                   {"lasttoken", PoolType::last}}));
  };
  if (config.at("pooling_mode").is_array()) {
    while (modes_.size() < config.at("pooling_mode").size()) add(format("pooling_mode/{}", modes_.size()));
  } else if (config.has("pooling_mode")) {
    add("pooling_mode");
  } else {
    for (const auto& [flag, type] : {std::pair("cls_token", PoolType::first),
                                     {"max_tokens", PoolType::max},
                                     {"mean_tokens", PoolType::average},
                                     {"mean_sqrt_len_tokens", PoolType::sqrt},
                                     {"weightedmean_tokens", weighted_mean},
                                     {"lasttoken", PoolType::last}}) {
      if (config.is_set(format("pooling_mode_{}", flag))) modes_.push_back(type);
    }
  }
}

std::int64_t Pooling::output_size(std::int64_t width) const {
  width *= std::ssize(modes_);
  for (const std::optional<Linear>& dense : steps_) {
    if (!dense) continue;
    if (dense->input_size() != width) {
      refuse(StatusCode::invalid_file, "a Dense module has in_features = {}, but gets vectors of {}",
             dense->input_size(), width);
    }
    width = dense->output_size();
  }
  return width;
}

std::optional<PoolType> Pooling::only_type(std::int64_t prompt_tokens) const {
  const bool is_plain =
      modes_.size() == 1 && modes_[0] != weighted_mean && (includes_prompt_ || prompt_tokens == 0);
  return is_plain ? std::optional(modes_[0]) : std::nullopt;
}

Tensor Pooling::operator()(const TokenBatch& tokens, const Tensor& states, std::int64_t prompt_tokens,
                           const Context& context) const {
  const std::int64_t skipped = includes_prompt_ ? 0 : prompt_tokens;
  const auto after_prompt = [&](std::int64_t /*first_row*/, std::int64_t length) {
    return std::pair(skipped, length);
  };
  TensorList parts;
  for (const PoolType mode : modes_) {
    const Tensor rows =
        mode == weighted_mean
            ? *elementwise_mul(states, tokens.column(rising_weights(tokens.lod, skipped), context), {},
                               context)
        : skipped > 0 ? rows_of_each(states, after_prompt, context)
                      : states;
    parts.push_back(*sequence_pool(rows, mode, {}, context));
  }
  Tensor vectors = *concat(parts, {.axis = 1}, context);
  for (const std::optional<Linear>& dense : steps_) {
    vectors = dense ? *(*dense)(vectors, context) : *l2_normalize(vectors, {}, context);
  }
  return vectors;
}

}  // namespace raglan::models
