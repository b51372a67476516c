#include "text/files/special_tokens.h"

#include <charconv>

#include "io/support/model_folder.h"

namespace raglan::text {
namespace {

using nlohmann::json;
using std::filesystem::path;

void set_role(NamedTokens& named, const std::string& role, const json& token) {
  if (token.is_null()) named.erase(role);
  // A token given as a plain string keeps the class's default flags, such as `lstrip` on MPNet's mask
  // token.
  if (token.is_string()) {
    named.try_emplace(role, added_token_of(token, true)).first->second.content = token;
  }
  if (token.is_object()) named[role] = added_token_of(token, true);
}

}  // namespace

NamedTokens named_tokens(const std::array<const char*, standard_roles.size()>& contents) {
  NamedTokens named;
  for (std::size_t i = 0; i < contents.size(); ++i) {
    if (contents.at(i) != nullptr) named[standard_roles.at(i)] = {.content = contents.at(i), .special = true};
  }
  return named;
}

SpecialTokens::SpecialTokens(const path& root, const path& folder, const JsonFile& tokenizer_config,
                             const JsonFile& tokenizer_json)
    : root_(root),
      folder_(folder),
      tokenizer_config_(tokenizer_config),
      tokenizer_json_(tokenizer_json),
      token_map_(root, io::path_in(folder, "special_tokens_map.json")) {}

NamedTokens SpecialTokens::roles(NamedTokens defaults) const {
  for (const JsonFile* source : {&tokenizer_config_, &token_map_}) {
    if (!source->exists() || (source == &token_map_ && !has_old_token_files())) continue;
    for (const json* group : {&source->root(), &source->at("model_specific_special_tokens"),
                              &source->at("extra_special_tokens")}) {
      for (const auto& [role, token] : group->items()) {
        if (role.ends_with("_token") || (group != &source->root() && group->is_object())) {
          set_role(defaults, role, token);
        }
      }
    }
  }
  return defaults;
}

SpecialTokens::ExtraTokens SpecialTokens::read_extra_tokens() const {
  constexpr const char* new_key = "extra_special_tokens";
  constexpr const char* old_key = "additional_special_tokens";
  const auto append = [](std::vector<AddedToken>& all, const json& list) {
    if (!list.is_array()) return false;
    for (const json& token : list) all.push_back(added_token_of(token, true));
    return true;
  };
  ExtraTokens extra;
  const bool uses_old_key = !tokenizer_config_.is_set(new_key) && tokenizer_config_.has(old_key);
  bool has_list = append(extra.listed, tokenizer_config_.at(uses_old_key ? old_key : new_key));
  if (has_old_token_files() && append(extra.listed, token_map_.at(new_key))) has_list = true;
  const JsonFile& last = has_old_token_files() && token_map_.has(old_key) ? token_map_ : tokenizer_config_;
  if (!has_list) append(extra.deferred, last.at(old_key));
  return extra;
}

void SpecialTokens::add_to(Pipeline& pipeline, const NamedTokens& named) const {
  const ExtraTokens extra = read_extra_tokens();
  // The special tokens get their ids in this order.
  std::vector<AddedToken> specials;
  for (const char* role : standard_roles) {
    if (named.contains(role)) specials.push_back(named.at(role));
  }
  for (const auto& [role, token] : named) specials.push_back(token);
  std::ranges::copy(extra.listed, std::back_inserter(specials));
  const auto is_named = [&](const json& token) {
    // nlohmann's `==` would end the program if memory ran out.
    const auto content = token.at("content").get<std::string>();
    return std::ranges::any_of(named, [&](const auto& entry) { return entry.second.content == content; });
  };
  std::map<std::int64_t, AddedToken> by_id;
  if (has_old_token_files()) {
    const JsonFile listed(root_, io::path_in(folder_, "added_tokens.json"));
    for (const auto& [content, id] : listed.root().items()) {
      const bool is_special = std::ranges::count(specials, content, &AddedToken::content) > 0;
      by_id[id] = {.content = content, .special = is_special, .normalized = !is_special};
    }
    for (const json& token : tokenizer_json_.at("added_tokens")) {
      by_id[token.at("id")] = added_token_of(token, is_named(token));
    }
  }
  for (const auto& [key, token] : tokenizer_config_.at("added_tokens_decoder").items()) {
    std::int64_t id = 0;
    if (std::from_chars(key.data(), key.data() + key.size(), id).ec != std::errc()) {
      tokenizer_config_.refuse_value("added_tokens_decoder", "a token for each id");
    }
    by_id[id] = added_token_of(token, is_named(token));
  }
  for (const auto& [id, token] : by_id) pipeline.add_token(token);
  std::ranges::copy(extra.deferred, std::back_inserter(specials));
  for (const AddedToken& token : specials) {
    if (pipeline.added_vocabulary.id_of(token.content) == no_id) pipeline.add_token(token);
    pipeline.special_ids.push_back(pipeline.id_of(token.content));
  }
  for (const auto& [role, token] : named) pipeline.ids_by_role[role] = pipeline.id_of(token.content);
}

}  // namespace raglan::text
