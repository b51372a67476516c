#include "models/settings.h"

#include <algorithm>
#include <map>

#include "models/json_file.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::models {
namespace {

using std::filesystem::path;

/// The meaning of the text at `key`. Of the full name of a Python class, only the end counts.
template <class T>
T chosen(const JsonFile& file, const std::string& key, const std::map<std::string_view, T>& known,
         const std::optional<std::string>& usual = {}) {
  std::string text = file.text(key, usual);
  if (text.starts_with("torch.nn.") || text.starts_with("sentence_transformers.")) {
    text.erase(0, text.rfind('.') + 1);
  }
  if (known.contains(text)) return known.at(text);
  std::vector<std::string_view> names(known.size());
  std::ranges::transform(known, names.begin(), [](const auto& entry) { return entry.first; });
  file.refuse_unimplemented(key, "one of " + listed(names));
}

void refuse_if_set(const JsonFile& file, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (file.is_set(key)) file.refuse_unimplemented(key);
  }
}

void read_architecture(const JsonFile& config, Settings& settings) {
  std::map<std::string_view, Family> by_type;
  for (const Family& family : families) by_type.emplace(family.model_type, family);
  const Family& family = settings.family = chosen(config, "model_type", by_type);
  refuse_if_set(config,
                {"auto_map", "is_decoder", "add_cross_attention", "pruned_heads", "quantization_config"});
  chosen<bool>(config, "position_embedding_type", {{"absolute", true}}, "absolute");

  settings.hidden_size = config.size(family.settings.hidden_size);
  settings.inner_size = config.size(family.settings.inner_size);
  settings.layers = config.size(family.settings.layers);
  settings.heads = config.size(family.settings.heads);
  if (settings.hidden_size % settings.heads != 0) {
    config.refuse_value(family.settings.heads, "a divisor of the hidden size");
  }
  settings.words = config.size("vocab_size");
  settings.positions = config.size("max_position_embeddings", 512);
  settings.token_types = family.has_token_types ? config.size("type_vocab_size", 2) : 0;
  if (family.counts_after_padding) settings.skipped_id = config.size("pad_token_id", 1, 0);
  if (settings.first_position() >= settings.positions) {
    config.refuse_value("pad_token_id", "less than the positions");
  }
  settings.epsilon = config.number("layer_norm_eps", 1e-12);

  constexpr Activation apart = Activation::identity;
  settings.activation = chosen<Activation>(config, family.settings.activation,
                                           {{"gelu", Activation::gelu},
                                            {"relu", Activation::relu},
                                            {"gelu_new", apart},
                                            {"gelu_fast", apart},
                                            {"gelu_pytorch_tanh", apart}},
                                           "gelu");
  settings.estimates_gelu = settings.activation == apart;
}

void read_head(const JsonFile& config, const JsonFile& package, Settings& settings) {
  if (!config.text("architectures/0", "").ends_with("ForSequenceClassification")) return;
  settings.labels = config.has("id2label") ? std::ssize(config.at("id2label")) : config.size("num_labels", 2);
  settings.score_activation = settings.labels == 1 ? Activation::sigmoid : Activation::identity;
  // It has moved twice, and the latest place wins.
  for (const auto& [file, key] : {std::pair(&config, "sbert_ce_default_activation_function"),
                                  {&config, "sentence_transformers/activation_fn"},
                                  {&package, "activation_fn"}}) {
    if (!file->has(key)) continue;
    settings.score_activation = chosen<Activation>(
        *file, key,
        {{"Identity", Activation::identity}, {"Sigmoid", Activation::sigmoid}, {"Tanh", Activation::tanh}});
  }
}

std::vector<PoolType> read_poolings(const JsonFile& file) {
  if (file.at("include_prompt") == false) file.refuse_unimplemented("include_prompt");
  std::vector<PoolType> poolings;
  const auto add = [&](const std::string& key) {
    poolings.push_back(chosen<PoolType>(file, key,
                                        {{"cls", PoolType::first},
                                         {"max", PoolType::max},
                                         {"mean", PoolType::average},
                                         {"mean_sqrt_len_tokens", PoolType::sqrt},
                                         {"lasttoken", PoolType::last}}));
  };
  if (file.at("pooling_mode").is_array()) {
    while (poolings.size() < file.at("pooling_mode").size()) add(format("pooling_mode/{}", poolings.size()));
  } else if (file.has("pooling_mode")) {
    add("pooling_mode");
  } else {
    refuse_if_set(file, {"pooling_mode_weightedmean_tokens"});
    for (const auto& [flag, type] : {std::pair("cls_token", PoolType::first),
                                     {"max_tokens", PoolType::max},
                                     {"mean_tokens", PoolType::average},
                                     {"mean_sqrt_len_tokens", PoolType::sqrt},
                                     {"lasttoken", PoolType::last}}) {
      if (file.is_set(format("pooling_mode_{}", flag))) poolings.push_back(type);
    }
  }
  return poolings.empty() ? std::vector{PoolType::average} : poolings;
}

JsonFile required_file(const path& folder, const path& name) {
  JsonFile file(folder, name);
  if (!file.exists()) refuse(StatusCode::io_error, "it has no {}", printable(name.native()));
  return file;
}

/// The steps that sentence-transformers takes. Gives the folder of the first, within `folder`.
path read_modules(const path& folder, Settings& settings) {
  const JsonFile modules(folder, "modules.json");
  constexpr std::array steps{"Transformer", "Pooling", "Normalize"};
  std::size_t count = 0;
  for (; modules.has(format("{}", count)); ++count) {
    const std::string key = format("{}/type", count);
    if (count == steps.size()) modules.refuse_unimplemented(key);
    chosen<bool>(modules, key, {{steps.at(count), true}});
  }
  if (count > 1) {
    settings.poolings = read_poolings(required_file(folder, path_in(modules.text("1/path"), "config.json")));
  }
  settings.normalizes = count > 2;
  return modules.text("0/path", "");
}

}  // namespace

Settings Settings::read(const path& folder) {
  if (std::error_code ignored; !is_directory(folder, ignored)) {
    refuse(StatusCode::io_error, "there is no such folder");
  }
  Settings settings;
  const path inner = read_modules(folder, settings);
  const JsonFile config = required_file(folder, path_in(inner, "config.json"));
  const JsonFile package(folder, "config_sentence_transformers.json");
  const JsonFile module(folder, path_in(inner, "sentence_bert_config.json"));
  read_architecture(config, settings);
  read_head(config, package, settings);
  refuse_if_set(package, {"truncate_dim"});
  refuse_if_set(module, {"config_args", "config_kwargs", "model_args", "model_kwargs", "processing_kwargs",
                         "processor_kwargs", "tokenizer_args"});
  chosen<bool>(module, "transformer_task", {{"feature-extraction", true}, {"sequence-classification", true}},
               "feature-extraction");

  const std::int64_t room = settings.positions - settings.first_position();
  const std::int64_t usual =
      JsonFile(folder, path_in(inner, "tokenizer_config.json")).size("model_max_length", room);
  settings.max_tokens = std::min(module.size("max_seq_length", usual), room);
  settings.weights = path_in(folder, path_in(inner, "model.safetensors"));
  return settings;
}

}  // namespace raglan::models
