#pragma once

#include <raglan/tokenizer.h>

#include <filesystem>
#include <map>
#include <optional>
#include <string>

namespace raglan::models {

/// What sentence-transformers puts around a text before it tokenizes it.
struct Prompts {
  static Prompts read(const std::filesystem::path& folder);

  std::map<std::string, std::string, std::less<>> by_name;
  std::optional<std::string> default_name;
  /// Whether sentence-transformers would wrap each text in the tokenizer's chat template.
  bool has_chat_template = false;
};

/// Returns how many tokens pooling leaves out for this prompt. sentence-transformers counts the special
/// tokens too, except one at the end.
std::int64_t count_prompt_tokens(const Tokenizer& tokenizer, std::string_view prompt, const Context& context);

}  // namespace raglan::models
