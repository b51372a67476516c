#include "models/text/prompts.h"

#include "io/support/model_folder.h"

namespace raglan::models {
namespace {

using io::JsonFile;
using io::path_in;
using std::filesystem::path;

/// sentence-transformers applies the tokenizer's chat template, unless the folder was saved by the same class
/// that loads it: SentenceTransformer or CrossEncoder.
bool would_use_chat_template(const path& folder, const JsonFile& sentence_config) {
  const path subfolder = io::transformer_folder(folder);
  if (const JsonFile module = io::transformer_settings(folder, subfolder); module.has("modality_config")) {
    return module.has("modality_config/message");
  }
  const auto has_file = [&](const char* name) {
    std::error_code ignored;
    return exists(path_in(folder, path_in(subfolder, name)), ignored);
  };
  const JsonFile tokenizer(folder, path_in(subfolder, "tokenizer_config.json"));
  if ((!tokenizer.is_set("chat_template") || tokenizer.holds("chat_template", "")) &&
      !has_file("chat_template.jinja") && !has_file("additional_chat_templates/default.jinja")) {
    return false;
  }
  const bool has_head = JsonFile(folder, path_in(subfolder, "config.json"))
                            .text("architectures/0", "")
                            .ends_with("ForSequenceClassification");
  return !JsonFile(folder, "modules.json").exists() ||
         has_head != sentence_config.holds("model_type", "CrossEncoder");
}

}  // namespace

Prompts Prompts::read(const path& folder) {
  const JsonFile sentence_config(folder, "config_sentence_transformers.json");
  Prompts prompts;
  prompts.has_chat_template = would_use_chat_template(folder, sentence_config);
  if (sentence_config.is_set("prompts") && !sentence_config.at("prompts").is_object()) {
    sentence_config.refuse_value("prompts", "texts by name");
  }
  for (const auto& [name, text] : sentence_config.at("prompts").items()) {
    if (!text.is_null() && !text.is_string()) sentence_config.refuse_value("prompts", "texts by name");
    prompts.by_name[name] = text.is_null() ? "" : text.get<std::string>();
  }
  if (!sentence_config.has("default_prompt_name")) return prompts;
  // sentence-transformers always defines the prompts "query" and "document", though they may be empty.
  const std::string& name = prompts.default_name.emplace(sentence_config.text("default_prompt_name"));
  if (!prompts.by_name.contains(name) && name != "query" && name != "document") {
    sentence_config.refuse_value("default_prompt_name", "the name of a prompt");
  }
  return prompts;
}

std::int64_t count_prompt_tokens(const Tokenizer& tokenizer, std::string_view prompt,
                                 const Context& context) {
  if (prompt.empty()) return 0;
  const Tensor tokens = without_subject(tokenizer.tokenize({&prompt, 1}, {}, context)).ids;
  const std::span<const std::int32_t> ids = *tokens.values<std::int32_t>();
  // sentence-transformers leaves out a special token at the end, whether the tokenizer or the user put it
  // there.
  return std::ssize(ids) - (!ids.empty() && tokenizer.is_special(ids.back()) ? 1 : 0);
}

}  // namespace raglan::models
