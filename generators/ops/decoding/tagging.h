// The inputs that `crf_decoding` and `linear_chain_crf` share.
#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Input tag_scores{.name = "x",
                              .dtypes = floats,
                              .ranks = {2, 2},
                              .needs_lod = true,
                              .doc = "A score for each tag at each row."};

inline const Input tag_transitions{.name = "transition",
                                   .same_dtype_as = "x",
                                   .ranks = {2, 2},
                                   .doc =
                                       "The transition scores, with a column for each tag. Row 0 scores the "
                                       "first tag of a path, row 1 scores its "
                                       "last tag, and row 2 + a scores a step from tag a."};

/// The sample has at least `least_tags` tags.
inline void sample_tags(Sample& s, std::int64_t least_tags) {
  const std::int64_t tags = std::max(s.height, least_tags);
  s.ragged("x", {tags});
  s.fixed("transition", {tags + 2, tags});
  if (tags > 0) s.indices("label", tags);
}

}  // namespace raglan::decl
