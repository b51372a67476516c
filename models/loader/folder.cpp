#include "models/loader/folder.h"

#include "io/support/model_folder.h"
#include "runtime/core/refuse.h"
#include "runtime/core/wording.h"

namespace raglan::models {
namespace {

using io::path_in;
using std::filesystem::path;

path existing(const path& folder) {
  if (std::error_code ignored; !is_directory(folder, ignored)) {
    refuse(StatusCode::io_error, "there is no such folder");
  }
  return folder;
}

HeadSettings read_head(const JsonFile& config, const JsonFile& sentence_config) {
  const std::string name = config.text("architectures/0", "");
  if (name.ends_with("ForQuestionAnswering")) return {EncoderTask::question_answering, 2};
  const bool is_by_token = name.ends_with("ForTokenClassification");
  if (!is_by_token && !name.ends_with("ForSequenceClassification")) return {};
  const std::int64_t labels =
      config.is_set("id2label") ? std::ssize(config.at("id2label")) : config.size("num_labels", 2);
  if (is_by_token) return {EncoderTask::token_classification, labels};

  Activation activation = labels == 1 ? Activation::sigmoid : Activation::identity;
  // sentence-transformers has moved this setting twice, and the newest location wins.
  for (const auto& [file, key] : {std::pair(&config, "sbert_ce_default_activation_function"),
                                  {&config, "sentence_transformers/activation_fn"},
                                  {&sentence_config, "activation_fn"}}) {
    if (!file->has(key)) continue;
    activation = file->chosen<Activation>(
        key,
        {{"Identity", Activation::identity}, {"Sigmoid", Activation::sigmoid}, {"Tanh", Activation::tanh}});
  }
  return {EncoderTask::sequence_classification, labels, activation};
}

/// The module must pass text through the network, and return the default output for its task.
void check_transformer(const JsonFile& module) {
  module.refuse_other_keys({"backend", "do_lower_case", "max_seq_length", "modality_config",
                            "module_output_name", "transformer_task", "unpad_inputs"});
  const bool gives_scores = module.chosen<bool>(
      "transformer_task", {{"feature-extraction", false}, {"sequence-classification", true}},
      "feature-extraction");
  if (!module.has("modality_config")) return;
  const char* const expected = gives_scores ? "logits" : "last_hidden_state";
  for (const auto& [modality, settings] : module.at("modality_config").items()) {
    if (modality != "text" && modality != "message") {
      module.refuse_unimplemented("modality_config", "only text");
    }
    const std::string key = "modality_config/" + modality;
    module.chosen<bool>(key + "/method", {{"forward", true}});
    if (module.text(key + "/method_output_name", "") != expected) {
      module.refuse_unimplemented(key + "/method_output_name", expected);
    }
  }
  module.chosen<bool>("module_output_name", {{gives_scores ? "scores" : "token_embeddings", true}});
}

}  // namespace

void refuse_if_set(const JsonFile& file, std::initializer_list<const char*> keys) {
  for (const char* key : keys) {
    if (file.is_set(key)) file.refuse_unimplemented(key);
  }
}

ModelFolder::ModelFolder(const path& folder)
    : root(existing(folder)),
      subfolder(io::transformer_folder(folder)),
      modules(folder, "modules.json"),
      is_static(io::has_static_embeddings(modules)),
      config(is_static ? file("config.json") : required_file(path_in(subfolder, "config.json"))),
      module_config(io::transformer_settings(folder, subfolder)) {
  for (const path& where : {path(), subfolder}) {
    if (!JsonFile(folder, path_in(where, "adapter_config.json")).exists()) continue;
    refuse(StatusCode::unsupported,
           "it has an adapter_config.json, and adapters are not implemented; merge it into the weights");
  }
  const JsonFile sentence_config(folder, "config_sentence_transformers.json");
  refuse_if_set(sentence_config, {"truncate_dim"});
  sentence_config.chosen<bool>("model_type", {{"SentenceTransformer", true}, {"CrossEncoder", true}},
                               "SentenceTransformer");
  if (is_static) return;
  refuse_if_set(config, {"add_cross_attention", "auto_map", "configuration_files", "per_layer_config",
                         "pruned_heads", "quantization_config"});
  config.chosen<bool>("transformers_weights", {{"model.safetensors", true}}, "model.safetensors");
  check_transformer(module_config);
  head = read_head(config, sentence_config);
}

JsonFile ModelFolder::required_file(const path& name) const {
  JsonFile found(root, name);
  if (!found.exists()) refuse(StatusCode::io_error, "it has no {}", printable(name.native()));
  return found;
}

bool ModelFolder::is_causal_lm() const { return config.text("architectures/0", "").ends_with("ForCausalLM"); }

std::int64_t ModelFolder::max_tokens(std::int64_t positions) const {
  if (is_static) return file("tokenizer.json").size("truncation/max_length", positions);
  const JsonFile tokenizer = file("tokenizer_config.json");
  // In transformers, special_tokens_map.json overrides tokenizer_config.json, unless the latter has
  // `added_tokens_decoder`.
  const JsonFile token_map = file("special_tokens_map.json");
  const auto limit = [&](const char* key, std::int64_t otherwise) {
    return (token_map.has(key) && !tokenizer.has("added_tokens_decoder") ? token_map : tokenizer)
        .size(key, otherwise);
  };
  return std::min(
      module_config.size("max_seq_length", limit("model_max_length", limit("max_len", positions))),
      positions);
}

}  // namespace raglan::models
