#include "tests/models/tiny_models.h"

#include <raglan/io.h>
#include <raglan/ops/initialize.h>

#include <fstream>

namespace raglan::test {
namespace {

using nlohmann::json;

constexpr std::int64_t words = 16, width = 8, inner = 12, labels = 2;

constexpr std::string_view word_piece = R"({
  "normalizer": {"type": "BertNormalizer"}, "pre_tokenizer": {"type": "BertPreTokenizer"},
  "model": {"type": "WordPiece", "unk_token": "[UNK]", "continuing_subword_prefix": "##", "vocab":
    {"<s>": 0, "<pad>": 1, "</s>": 2, "[UNK]": 3, "<mask>": 4, "cat": 5, "cafe": 6, "##s": 7}}})";

constexpr std::string_view byte_level_bpe = R"({
  "normalizer": {"type": "NFC"}, "pre_tokenizer": {"type": "ByteLevel", "add_prefix_space": false},
  "added_tokens": [{"id": 0, "content": "<|endoftext|>", "special": true, "lstrip": true}],
  "model": {"type": "BPE", "merges": ["c a", ["Ġ", "ca"]], "vocab":
    {"<|endoftext|>": 0, "c": 1, "a": 2, "t": 3, "s": 4, "Ġ": 5, "ca": 6, "Ġca": 7}}})";

constexpr std::string_view unigram = R"({
  "normalizer": {"type": "Sequence", "normalizers":
    [{"type": "NFKC"}, {"type": "Replace", "pattern": {"Regex": " {2,}"}, "content": " "}]},
  "pre_tokenizer": {"type": "Metaspace", "replacement": "▁", "prepend_scheme": "always"},
  "post_processor": {"type": "RobertaProcessing", "cls": ["<s>", 0], "sep": ["</s>", 2]},
  "model": {"type": "Unigram", "unk_id": 3, "vocab":
    [["<s>", 0], ["<pad>", 0], ["</s>", 0], ["<unk>", 0], ["▁", -1], ["▁cat", -2], ["ca", -3], ["s", -4]]}})";

TinyModel model_of(const std::string& type, const char* architecture, std::string_view tokenizer) {
  const json config{{"model_type", type},     {"architectures", {architecture}},
                    {"hidden_size", width},   {"intermediate_size", inner},
                    {"num_hidden_layers", 1}, {"num_attention_heads", 2},
                    {"vocab_size", words},    {"max_position_embeddings", 18}};
  return {type, {{"config.json", config}, {"tokenizer.json", json::parse(tokenizer)}}, {}};
}

void add(TinyModel& model, const std::string& name, IntList shape, bool has_bias = false) {
  model.weights[name + ".weight"] = *initialize(init::Uniform{1}, shape);
  if (has_bias) model.weights[name + ".bias"] = *initialize(init::Uniform{1}, {shape[0]});
}

TinyModel mpnet() {
  TinyModel model = model_of("mpnet", "MPNetForQuestionAnswering", word_piece);
  add(model, "embeddings.word_embeddings", {words, width});
  add(model, "embeddings.position_embeddings", {18, width});
  add(model, "encoder.relative_attention_bias", {32, 2});
  const std::string layer = "encoder.layer.0.";
  for (const char* name : {"q", "k", "v", "o"}) {
    add(model, layer + "attention.attn." + name, {width, width}, true);
  }
  add(model, layer + "intermediate.dense", {inner, width}, true);
  add(model, layer + "output.dense", {width, inner}, true);
  for (const std::string& part : {std::string("embeddings"), layer + "attention", layer + "output"}) {
    add(model, part + ".LayerNorm", {width}, true);
  }
  add(model, "qa_outputs", {2, width}, true);
  return model;
}

TinyModel modern_bert() {
  TinyModel model = model_of("modernbert", "ModernBertForTokenClassification", unigram);
  model.files["config.json"].update({{"layer_types", {"sliding_attention"}},
                                     {"local_attention", 4},
                                     {"id2label", {{"0", "B-A"}, {"1", "I-A"}}}});
  add(model, "embeddings.tok_embeddings", {words, width});
  for (const char* name : {"embeddings.norm", "final_norm", "layers.0.mlp_norm", "head.norm"}) {
    add(model, name, {width});
  }
  add(model, "layers.0.attn.Wqkv", {3 * width, width});
  add(model, "layers.0.attn.Wo", {width, width});
  add(model, "layers.0.mlp.Wi", {2 * inner, width});
  add(model, "layers.0.mlp.Wo", {width, inner});
  add(model, "head.dense", {width, width});
  add(model, "classifier", {labels, width}, true);
  return model;
}

TinyModel qwen3() {
  TinyModel model = model_of("qwen3", "Qwen3ForSequenceClassification", byte_level_bpe);
  model.files["config.json"].update(
      json::parse(R"({"num_key_value_heads": 1, "head_dim": 4, "rope_parameters":
    {"rope_type": "yarn", "rope_theta": 50, "factor": 2, "original_max_position_embeddings": 9}})"));
  model.files["tokenizer_config.json"] =
      json::parse(R"({"extra_special_tokens": ["<new>"], "eos_token": "<end>"})");
  add(model, "embed_tokens", {words, width});
  const std::string layer = "layers.0.";
  for (const char* name : {"input_layernorm", "post_attention_layernorm"}) add(model, layer + name, {width});
  for (const char* name : {"q_proj", "o_proj"}) add(model, layer + "self_attn." + name, {width, width});
  for (const char* name : {"k_proj", "v_proj"}) add(model, layer + "self_attn." + name, {4, width});
  for (const char* name : {"q_norm", "k_norm"}) add(model, layer + "self_attn." + name, {4});
  for (const char* name : {"gate_proj", "up_proj"}) add(model, layer + "mlp." + name, {inner, width});
  add(model, layer + "mlp.down_proj", {width, inner});
  add(model, "norm", {width});
  add(model, "score", {labels, width});
  return model;
}

/// MPNet as sentence-transformers saves it, with a prompt that its pooling leaves out.
TinyModel pipeline() {
  TinyModel model = mpnet();
  model.name = "pipeline";
  model.files["config.json"]["architectures"] = {"MPNetModel"};
  model.files["modules.json"] = json::parse(R"([
    {"path": "", "type": "sentence_transformers.models.Transformer"},
    {"path": "pooling", "type": "sentence_transformers.models.Pooling"},
    {"path": "normalize", "type": "sentence_transformers.models.Normalize"}])");
  model.files["sentence_bert_config.json"] = json::parse(R"({"module_output_name": "token_embeddings",
    "modality_config": {"text": {"method": "forward", "method_output_name": "last_hidden_state"}}})");
  model.files["pooling/config.json"] = {
      {"embedding_dimension", width}, {"pooling_mode", "weightedmean"}, {"include_prompt", false}};
  model.files["config_sentence_transformers.json"] = {{"prompts", {{"query", "cat "}}},
                                                      {"default_prompt_name", "query"}};
  return model;
}

TinyModel static_embeddings() {
  TinyModel model{"static",
                  {{"modules.json",
                    json::parse(R"([{"path": "", "type": "sentence_transformers.models.StaticEmbedding"}])")},
                   {"tokenizer.json", json::parse(word_piece)}},
                  {}};
  add(model, "embedding", {words, width});
  return model;
}

}  // namespace

void TinyModel::save(const std::filesystem::path& folder) const {
  for (const auto& [file, settings] : files) {
    create_directories((folder / file).parent_path());
    std::ofstream(folder / file) << settings;
  }
  io::write_safetensors(folder / "model.safetensors", weights).throw_if_error();
}

const std::vector<TinyModel>& tiny_models() {
  static const std::vector all{mpnet(), modern_bert(), qwen3(), pipeline(), static_embeddings()};
  return all;
}

}  // namespace raglan::test
