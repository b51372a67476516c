#include "models/text/prompts.h"

#include "io/support/model_folder.h"

namespace raglan::models {
namespace {

using io::JsonFile;
using io::path_in;
using std::filesystem::path;

/// sentence-transformers applies the tokenizer's chat template, unless the folder was saved by the same class
/// that loads it: SentenceTransformer or CrossEncoder.
bool would_use_chat_template(const path& folder, const JsonFile& package) {
  const path inner = io::transformer_folder(folder);
  const auto has_file = [&](const char* name) {
    std::error_code ignored;
    return exists(path_in(folder, path_in(inner, name)), ignored);
  };
  const JsonFile tokenizer(folder, path_in(inner, "tokenizer_config.json"));
  if (!(tokenizer.is_set("chat_template") && tokenizer.at("chat_template") != nlohmann::json("")) &&
      !has_file("chat_template.jinja") && !has_file("additional_chat_templates/default.jinja")) {
    return false;
  }
  const bool has_head = JsonFile(folder, path_in(inner, "config.json"))
                            .text("architectures/0", "")
                            .ends_with("ForSequenceClassification");
  return !JsonFile(folder, "modules.json").exists() ||
         has_head != (package.at("model_type") == "CrossEncoder");
}

}  // namespace

Prompts Prompts::read(const path& folder) {
  const JsonFile package(folder, "config_sentence_transformers.json");
  if (would_use_chat_template(folder, package)) {
    refuse(StatusCode::unsupported, "its tokenizer has a chat_template, which is not implemented");
  }
  Prompts prompts;
  if (package.is_set("prompts") && !package.at("prompts").is_object()) {
    package.refuse_value("prompts", "texts by name");
  }
  for (const auto& [name, text] : package.at("prompts").items()) {
    if (!text.is_null() && !text.is_string()) package.refuse_value("prompts", "texts by name");
    prompts.by_name[name] = text.is_null() ? "" : text.get<std::string>();
  }
  if (!package.has("default_prompt_name")) return prompts;
  // sentence-transformers always defines the prompts "query" and "document", though they may be empty.
  const std::string& name = prompts.default_name.emplace(package.text("default_prompt_name"));
  if (!prompts.by_name.contains(name) && name != "query" && name != "document") {
    package.refuse_value("default_prompt_name", "the name of a prompt");
  }
  return prompts;
}

}  // namespace raglan::models
