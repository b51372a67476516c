#pragma once

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace raglan::models {

/// What sentence-transformers puts around a text before it tokenizes it.
struct Prompts {
  /// Refuses a model whose texts would be put into a chat template.
  static Prompts read(const std::filesystem::path& folder);

  std::map<std::string, std::string, std::less<>> by_name;
  std::optional<std::string> default_name;
};

}  // namespace raglan::models
