// Added tokens, such as `[MASK]`. They are found in a text before it is split into words.
#pragma once

#include "text/steps/pieces.h"

namespace raglan::text {

struct AddedToken {
  std::string content;
  bool special = false;
  bool single_word = false;             ///< Whether it matches only where no word character touches it.
  bool lstrip = false, rstrip = false;  ///< Whether it takes in the whitespace on that side.
  bool normalized = false;              ///< Whether it is sought in the normalized text.
  std::int32_t id = no_id;
};

/// Makes a piece of each token in the text, leftmost and longest first. Each `content` is matched as it is.
/// With `splits_special`, a special token is left as ordinary text.
Step find_added_tokens(std::vector<AddedToken> tokens, bool splits_special);

}  // namespace raglan::text
