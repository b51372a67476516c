#include "text/files/pipeline.h"

namespace raglan::text {

std::int32_t Pipeline::id_of(std::string_view token) const {
  const std::int32_t added = added_vocabulary.id_of(token);
  return added != no_id ? added : vocabulary->id_of(token);
}

void Pipeline::add_token(AddedToken token) {
  if (token.content.empty()) return;
  token.id = added_vocabulary.id_of(token.content);
  if (token.id != no_id) {
    AddedToken& earlier = *std::ranges::find(added_tokens, token.content, &AddedToken::content);
    token.special = token.special || earlier.special;
    earlier = std::move(token);
    return;
  }
  token.id = vocabulary->id_of(token.content);
  if (token.id == no_id) token.id = static_cast<std::int32_t>(first_free_id++);
  added_vocabulary.add(token.content, token.id);
  added_tokens.push_back(std::move(token));
}

void Pipeline::join_steps() {
  std::vector<AddedToken> raw;
  std::vector<AddedToken> normalized;
  Workspace work;
  std::size_t longest = 0;
  for (AddedToken token : added_tokens) {
    longest = std::max(longest, token.content.size());
    if (token.normalized) {
      work.start(token.content, 0, token.content.size());
      for (const Step& step : normalizers) step(work);
      token.content = work.pieces.bytes;
    }
    (token.normalized ? normalized : raw).push_back(std::move(token));
  }
  // An added token can match up to four times its length in the original text, because a normalizer may turn
  // a 4-byte character into a 1-byte one.
  reach += 4 * longest;

  if (!raw.empty()) steps.push_back(find_added_tokens(std::move(raw), splits_special_tokens));
  std::ranges::copy(normalizers, std::back_inserter(steps));
  if (!normalized.empty()) steps.push_back(find_added_tokens(std::move(normalized), splits_special_tokens));
  std::ranges::copy(pre_tokenizers, std::back_inserter(steps));
}

}  // namespace raglan::text
