#include "text/steps/added_tokens.h"

#include "text/steps/trie.h"
#include "text/steps/unicode.h"

namespace raglan::text {
namespace {

class Finder {
 public:
  Finder(std::vector<AddedToken> tokens, bool splits_special)
      : tokens_(std::move(tokens)), splits_special_(splits_special) {
    for (std::int32_t index = 0; const AddedToken& token : tokens_) {
      indices_.set(token.content, index++);
      if (!token.content.empty()) starts_token_.at(static_cast<unsigned char>(token.content[0])) = true;
      if (token.single_word && !word_character_) word_character_.emplace(R"([\w\p{Join_Control}])");
    }
  }

  void find(std::string_view text, Splitter& splitter, Regex::Scratch& scratch) const {
    for (std::size_t position = 0, done = 0; position < text.size(); ++position) {
      if (!starts_token_[static_cast<unsigned char>(text[position])]) continue;
      const auto [size, index] = indices_.longest_prefix({}, text.substr(position));
      if (size == 0) continue;
      const AddedToken& token = tokens_[index];
      const std::size_t end = position + size;
      if (!(splits_special_ && token.special) &&
          !(token.single_word && touches_word(text, position, end, scratch))) {
        const bool strips = token.lstrip && position > done;
        const std::size_t begin =
            strips ? done + skip_whitespace_backwards(text.substr(done), position - done) : position;
        // A token that is itself whitespace may lie within what the token before has taken in.
        done = token.rstrip ? skip_whitespace(text, std::max(end, done)) : end;
        splitter.add_match(begin, done, token.id);
      }
      position = end - 1;
    }
  }

 private:
  bool touches_word(std::string_view text, std::size_t begin, std::size_t end,
                    Regex::Scratch& scratch) const {
    const std::size_t before = begin > 0 ? character_start(text, begin - 1) : 0;
    std::size_t after = end;
    if (after < text.size()) next_character(text, after);
    return word_character_ && (word_character_->matches(text.substr(before, begin - before), scratch) ||
                               word_character_->matches(text.substr(end, after - end), scratch));
  }

  std::vector<AddedToken> tokens_;
  bool splits_special_;
  Trie indices_;
  std::array<bool, 256> starts_token_{};
  std::optional<Regex> word_character_;
};

}  // namespace

Step find_added_tokens(std::vector<AddedToken> tokens, bool splits_special) {
  return [finder = std::make_shared<const Finder>(std::move(tokens), splits_special)](Workspace& work) {
    split_pieces(work, Delimiters::isolated, false, [&](std::string_view text, Splitter& splitter) {
      finder->find(text, splitter, work.regex);
    });
  };
}

}  // namespace raglan::text
