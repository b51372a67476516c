// Where sentence-transformers keeps a model's files.
#pragma once

#include "io/support/json_file.h"

namespace raglan::io {

/// The folder of the first module, relative to `folder`. It holds the weights and the tokenizer.
inline std::filesystem::path transformer_folder(const std::filesystem::path& folder) {
  return JsonFile(folder, "modules.json").text("0/path", "");
}

/// Whether the first module is a table of embeddings, and not a transformer.
inline bool has_static_embeddings(const JsonFile& modules) {
  return modules.exists() &&
         modules.chosen<bool>("0/type", {{"StaticEmbedding", true}, {"Transformer", false}}, "Transformer");
}

/// The settings of that module. Early versions of sentence-transformers named this file after the model
/// family.
inline JsonFile transformer_settings(const std::filesystem::path& folder,
                                     const std::filesystem::path& inner) {
  for (const char* family : {"bert", "roberta", "distilbert", "camembert", "albert", "xlm-roberta"}) {
    JsonFile file(folder, path_in(inner, format("sentence_{}_config.json", family)));
    if (file.is_empty()) continue;
    return file;
  }
  return {folder, path_in(inner, "sentence_xlnet_config.json")};
}

}  // namespace raglan::io
