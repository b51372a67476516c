#pragma once

#include <raglan/c/encoder.h>
#include <raglan/text_encoder.h>

#include "bindings/c/arguments.h"

// These are global, like the handle types, so that argument-dependent lookup finds them.
raglan::Tokenizer value_behind(const raglan_tokenizer*);
raglan::Tokens value_behind(const raglan_tokens*);
raglan::TextEncoder value_behind(const raglan_encoder*);
std::vector<raglan::TextSpan> value_behind(const raglan_spans*);

namespace raglan::c {

/// With no `sizes`, each text ends in a NUL.
inline std::vector<std::string_view> text_views(std::string_view name, const char* const* texts,
                                                const std::size_t* sizes, std::size_t count) {
  std::vector<std::string_view> views;
  for (const char* text : list(name, texts, count)) {
    const std::size_t index = views.size();
    if (text == nullptr && (sizes == nullptr || sizes[index] > 0)) {
      refuse(StatusCode::invalid_argument, "{}[{}] is null", name, index);
    }
    views.push_back(sizes != nullptr ? std::string_view(text, sizes[index]) : text);
  }
  return views;
}

}  // namespace raglan::c
