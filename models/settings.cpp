#include "models/settings.h"

#include <algorithm>
#include <map>

#include "io/support/model_folder.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::models {
namespace {

using io::JsonFile;
using io::path_in;
using std::filesystem::path;

void refuse_if_set(const JsonFile& file, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (file.is_set(key)) file.refuse_unimplemented(key);
  }
}

void read_architecture(const JsonFile& config, Settings& settings) {
  std::map<std::string_view, Family> by_type;
  for (const Family& family : families) by_type.emplace(family.model_type, family);
  const Family& family = settings.family = config.chosen("model_type", by_type);
  refuse_if_set(config, {"add_cross_attention", "auto_map", "configuration_files", "is_causal", "is_decoder",
                         "per_layer_config", "pruned_heads", "quantization_config"});
  if (config.text("architectures/0", "").ends_with("ForCausalLM")) {
    config.refuse_unimplemented("architectures");
  }
  config.chosen<bool>("transformers_weights", {{"model.safetensors", true}}, "model.safetensors");
  config.chosen<bool>("position_embedding_type", {{"absolute", true}}, "absolute");

  // For the hidden size, the layers and the heads, BERT's key wins if the config also has the family's own.
  const auto size = [&](const char* SettingNames::* setting) {
    return config.size((config.has(bert_settings.*setting) ? bert_settings : family.settings).*setting);
  };
  settings.hidden_size = size(&SettingNames::hidden_size);
  settings.layers = size(&SettingNames::layers);
  settings.heads = size(&SettingNames::heads);
  settings.intermediate_size = config.size(family.settings.intermediate_size);
  if (settings.hidden_size % settings.heads != 0) {
    config.refuse_value(family.settings.heads, "a divisor of the hidden size");
  }
  settings.words = config.size("vocab_size");
  settings.positions = config.size("max_position_embeddings", 512);
  settings.token_types = family.has_token_types ? config.size("type_vocab_size", 2) : 0;
  if (family.positions_start_after_padding) settings.padding_id = config.size("pad_token_id", 1, 0);
  if (settings.first_position() >= settings.positions) {
    config.refuse_value("pad_token_id", "less than the positions");
  }
  settings.epsilon =
      family.settings.epsilon != nullptr ? config.number(family.settings.epsilon, 1e-12) : 1e-12;

  constexpr Activation unfused = Activation::identity;
  settings.activation = config.chosen<Activation>(family.settings.activation,
                                                  {{"gelu", Activation::gelu},
                                                   {"relu", Activation::relu},
                                                   {"gelu_new", unfused},
                                                   {"gelu_fast", unfused},
                                                   {"gelu_pytorch_tanh", unfused}},
                                                  "gelu");
  settings.uses_tanh_gelu = settings.activation == unfused;
}

void read_head(const JsonFile& config, const JsonFile& package, Settings& settings) {
  if (!config.text("architectures/0", "").ends_with("ForSequenceClassification")) return;
  settings.labels = config.has("id2label") ? std::ssize(config.at("id2label")) : config.size("num_labels", 2);
  settings.score_activation = settings.labels == 1 ? Activation::sigmoid : Activation::identity;
  // sentence-transformers has moved this setting twice, and the newest location wins.
  for (const auto& [file, key] : {std::pair(&config, "sbert_ce_default_activation_function"),
                                  {&config, "sentence_transformers/activation_fn"},
                                  {&package, "activation_fn"}}) {
    if (!file->has(key)) continue;
    settings.score_activation = file->chosen<Activation>(
        key,
        {{"Identity", Activation::identity}, {"Sigmoid", Activation::sigmoid}, {"Tanh", Activation::tanh}});
  }
}

std::vector<PoolType> read_poolings(const JsonFile& file) {
  file.refuse_other_keys({"embedding_dimension", "include_prompt", "pooling_mode", "pooling_mode_cls_token",
                          "pooling_mode_lasttoken", "pooling_mode_max_tokens",
                          "pooling_mode_mean_sqrt_len_tokens", "pooling_mode_mean_tokens",
                          "word_embedding_dimension"});
  if (file.is_null("include_prompt") || file.at("include_prompt") == false) {
    file.refuse_unimplemented("include_prompt");
  }
  std::vector<PoolType> poolings;
  const auto add = [&](const std::string& key) {
    poolings.push_back(file.chosen<PoolType>(key, {{"cls", PoolType::first},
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

/// Reads the sentence-transformers pipeline in modules.json.
void read_modules(const path& folder, Settings& settings) {
  const JsonFile modules(folder, "modules.json");
  constexpr std::array steps{"Transformer", "Pooling", "Normalize"};
  std::size_t count = 0;
  for (; modules.has(format("{}", count)); ++count) {
    const std::string key = format("{}/type", count);
    if (count == steps.size()) modules.refuse_unimplemented(key);
    modules.chosen<bool>(key, {{steps.at(count), true}});
  }
  if (count > 1) {
    settings.poolings = read_poolings(required_file(folder, path_in(modules.text("1/path"), "config.json")));
  }
  settings.normalizes = count > 2;
  if (const std::string own = modules.text("2/path", ""); !own.empty()) {
    const JsonFile normalize(folder, path_in(own, "config.json"));
    for (const char* key : {"module_input_name", "module_output_name"}) {
      normalize.chosen<bool>(key, {{"sentence_embedding", true}}, "sentence_embedding");
    }
  }
}

/// The module must pass text through the network, and return the default output for its task.
void check_transformer(const JsonFile& module) {
  module.refuse_other_keys({"backend", "do_lower_case", "max_seq_length", "modality_config",
                            "module_output_name", "transformer_task", "unpad_inputs"});
  const bool gives_scores = module.chosen<bool>(
      "transformer_task", {{"feature-extraction", false}, {"sequence-classification", true}},
      "feature-extraction");
  if (!module.has("modality_config")) return;
  if (module.at("modality_config").size() != 1) module.refuse_unimplemented("modality_config", "only text");
  module.chosen<bool>("modality_config/text/method", {{"forward", true}});
  const std::string output = "modality_config/text/method_output_name";
  const char* const expected = gives_scores ? "logits" : "last_hidden_state";
  if (module.at(output) != expected) module.refuse_unimplemented(output, expected);
  module.chosen<bool>("module_output_name", {{gives_scores ? "scores" : "token_embeddings", true}});
}

}  // namespace

Settings Settings::read(const path& folder) {
  if (std::error_code ignored; !is_directory(folder, ignored)) {
    refuse(StatusCode::io_error, "there is no such folder");
  }
  Settings settings;
  read_modules(folder, settings);
  const path inner = io::transformer_folder(folder);
  for (const path& where : {path(), inner}) {
    if (!JsonFile(folder, path_in(where, "adapter_config.json")).exists()) continue;
    refuse(StatusCode::unsupported,
           "it has an adapter_config.json, and adapters are not implemented; merge it into the weights");
  }
  const JsonFile config = required_file(folder, path_in(inner, "config.json"));
  const JsonFile package(folder, "config_sentence_transformers.json");
  const JsonFile module = io::transformer_settings(folder, inner);
  read_architecture(config, settings);
  read_head(config, package, settings);
  refuse_if_set(package, {"truncate_dim"});
  package.chosen<bool>("model_type", {{"SentenceTransformer", true}, {"CrossEncoder", true}},
                       "SentenceTransformer");
  check_transformer(module);

  const std::int64_t room = settings.positions - settings.first_position();
  const JsonFile tokenizer(folder, path_in(inner, "tokenizer_config.json"));
  // transformers lays the older file over the newer one, unless the newer one lists the added tokens.
  const JsonFile token_map(folder, path_in(inner, "special_tokens_map.json"));
  const auto limit = [&](const char* key, std::int64_t otherwise) {
    return (token_map.has(key) && !tokenizer.has("added_tokens_decoder") ? token_map : tokenizer)
        .size(key, otherwise);
  };
  const std::int64_t tokenizer_limit = limit("model_max_length", limit("max_len", room));
  settings.max_tokens = std::min(module.size("max_seq_length", tokenizer_limit), room);
  settings.weights = path_in(folder, path_in(inner, "model.safetensors"));
  return settings;
}

}  // namespace raglan::models
