/* Texts to token ids. Link `raglan-text`. <raglan/c_api.h> has the conventions, and <raglan/tokenizer.h> the
 * rules. */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <raglan/c/handles.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct raglan_tokenizer raglan_tokenizer;
typedef struct raglan_tokens raglan_tokens;

/* `path` is a model's folder, or a tokenizer.json. */
RAGLAN_API raglan_status raglan_tokenizer_load(raglan_tokenizer** out, const char* path);
RAGLAN_API void raglan_tokenizer_free(raglan_tokenizer* tokenizer);

typedef struct raglan_tokenize_options {
  uint32_t fields;
  const char* const* second_texts; /* If given, one for each text, with which it forms a pair. */
  const size_t* second_sizes;
  const char* prefix;        /* Text to put before each first text, and before each of its windows. */
  const int64_t* max_tokens; /* If given, the most tokens in a sequence. */
  const int64_t* overlap;    /* If given, a long text is cut into windows that share this many tokens. */
  bool add_special_tokens;
  bool offsets; /* Whether to find the offsets in bytes, the word numbers and the sequence ids. */
} raglan_tokenize_options;
#define RAGLAN_TOKENIZE_OPTIONS {7, NULL, NULL, NULL, NULL, NULL, true, false}

/* `texts` are `count` strings of UTF-8. `sizes` has their lengths in bytes, or is NULL if each ends in a NUL.
 */
RAGLAN_API raglan_status raglan_tokenizer_tokenize(raglan_tokens** out, const raglan_tokenizer* tokenizer,
                                                   const char* const* texts, const size_t* sizes,
                                                   size_t count, const raglan_tokenize_options* options,
                                                   const raglan_context* context);

/* One more than the highest id. */
RAGLAN_API int64_t raglan_tokenizer_vocab_size(const raglan_tokenizer* tokenizer);
/* Returns the token's bytes, which do not end in a NUL, and stores their number. Returns NULL if no token has
 * that id. */
RAGLAN_API const char* raglan_tokenizer_token_of(size_t* size, const raglan_tokenizer* tokenizer, int64_t id);
/* Returns -1 if there is no such token. */
RAGLAN_API int64_t raglan_tokenizer_id_of(const raglan_tokenizer* tokenizer, const char* token);

/* Each of these tensors is int32, with a row for each token and a LoD. One that is absent is NULL. */
RAGLAN_API const raglan_tensor* raglan_tokens_ids(const raglan_tokens* tokens);
RAGLAN_API const raglan_tensor* raglan_tokens_token_types(const raglan_tokens* tokens);
RAGLAN_API const raglan_tensor* raglan_tokens_offsets(const raglan_tokens* tokens);
RAGLAN_API const raglan_tensor* raglan_tokens_word_ids(const raglan_tokens* tokens);
RAGLAN_API const raglan_tensor* raglan_tokens_sequence_ids(const raglan_tokens* tokens);
RAGLAN_API int64_t raglan_tokens_num_truncated(const raglan_tokens* tokens);
RAGLAN_API void raglan_tokens_free(raglan_tokens* tokens);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
