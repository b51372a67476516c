/* Texts to vectors and scores. Link `raglan-text`. <raglan/c_api.h> has the conventions, and
 * <raglan/text_encoder.h> the rules. */
#pragma once

/* NOLINTBEGIN(modernize-*, readability-identifier-naming): this is C. */
#include <raglan/c/precision.h>
#include <raglan/c/tokenizer.h>

#ifdef __cplusplus
extern "C" {
#endif

typedef struct raglan_encoder raglan_encoder;

typedef struct raglan_encoder_options {
  uint32_t fields;
  const raglan_precision* precision;
  const int64_t* max_tokens; /* If given, texts are truncated to this length in place of the model's own. */
  bool ignore_chat_template; /* Unless this is true, a model with a chat template cannot encode or score text.
                              */
} raglan_encoder_options;
#define RAGLAN_ENCODER_OPTIONS {3, NULL, NULL, false}

/* Loads a model and its tokenizer from a folder, onto the context's device. */
RAGLAN_API raglan_status raglan_encoder_load(raglan_encoder** out, const char* folder,
                                             const raglan_encoder_options* options,
                                             const raglan_context* context);
RAGLAN_API void raglan_encoder_free(raglan_encoder* encoder);

typedef struct raglan_encode_options {
  uint32_t fields;
  const char* const* second_texts; /* If given, one for each text, such as a document for each query. */
  const size_t* second_sizes;
  const char* prompt;     /* Text to put before each text, in place of the model's default prompt. */
  const int64_t* overlap; /* If given, the result has a row for each window of each text, and a LoD. */
  int64_t* num_truncated; /* If given, it receives the number of texts that were truncated. */
} raglan_encode_options;
#define RAGLAN_ENCODE_OPTIONS {5, NULL, NULL, NULL, NULL, NULL}

/* `texts` are `count` strings of UTF-8. `sizes` has their lengths in bytes, or is NULL if each ends in a NUL.
 * The results are float32, on the encoder's device: raglan_encoder_encode gives [count, output_size], and
 * raglan_encoder_score gives [count, num_labels]. */
RAGLAN_API raglan_status raglan_encoder_encode(raglan_tensor** out, const raglan_encoder* encoder,
                                               const char* const* texts, const size_t* sizes, size_t count,
                                               const raglan_encode_options* options,
                                               const raglan_context* context);
RAGLAN_API raglan_status raglan_encoder_score(raglan_tensor** out, const raglan_encoder* encoder,
                                              const char* const* texts, const size_t* sizes, size_t count,
                                              const raglan_encode_options* options,
                                              const raglan_context* context);

/* Like raglan_encoder_score, but gives the probability of each label. */
RAGLAN_API raglan_status raglan_encoder_classify(raglan_tensor** out, const raglan_encoder* encoder,
                                                 const char* const* texts, const size_t* sizes, size_t count,
                                                 const raglan_encode_options* options,
                                                 const raglan_context* context);

/* An entity or an answer. */
typedef struct raglan_span {
  size_t text;       /* The index of the text or the passage that it is in. */
  size_t begin, end; /* Its offsets there, in bytes. */
  const char* label; /* An entity's type, such as "PER". It is valid until the spans are freed. */
  float score;
} raglan_span;

typedef struct raglan_spans raglan_spans;
RAGLAN_API size_t raglan_spans_size(const raglan_spans* spans);
/* Gives zeros if `index` is out of range. */
RAGLAN_API raglan_span raglan_spans_at(const raglan_spans* spans, size_t index);
RAGLAN_API void raglan_spans_free(raglan_spans* spans);

typedef int32_t raglan_aggregation;
enum {
  RAGLAN_AGGREGATION_SIMPLE,
  RAGLAN_AGGREGATION_FIRST,
  RAGLAN_AGGREGATION_AVERAGE,
  RAGLAN_AGGREGATION_MAX
};

typedef struct raglan_entity_options {
  uint32_t fields;
  raglan_aggregation aggregation;
  const int64_t* overlap; /* If given, the number of tokens that two windows of a long text share. */
} raglan_entity_options;
#define RAGLAN_ENTITY_OPTIONS {2, RAGLAN_AGGREGATION_SIMPLE, NULL}

/* Gives the entities of all the texts, in order. */
RAGLAN_API raglan_status raglan_encoder_find_entities(raglan_spans** out, const raglan_encoder* encoder,
                                                      const char* const* texts, const size_t* sizes,
                                                      size_t count, const raglan_entity_options* options,
                                                      const raglan_context* context);

typedef struct raglan_answer_options {
  uint32_t fields;
  int64_t max_answer_tokens;
  bool allow_no_answer;   /* If true, `begin` and `end` are 0 when the model finds no answer. */
  const int64_t* overlap; /* As in raglan_entity_options. */
} raglan_answer_options;
#define RAGLAN_ANSWER_OPTIONS {3, 30, false, NULL}

/* Gives a span for each of the `count` questions, in the passage with the same index. */
RAGLAN_API raglan_status raglan_encoder_answer(raglan_spans** out, const raglan_encoder* encoder,
                                               const char* const* questions, const size_t* question_sizes,
                                               const char* const* passages, const size_t* passage_sizes,
                                               size_t count, const raglan_answer_options* options,
                                               const raglan_context* context);

/* These take a ragged tensor of token ids, with a sequence for each text. `token_types` may be NULL.
 * raglan_encoder_token_states gives [tokens, hidden_size].
 */
RAGLAN_API raglan_status raglan_encoder_encode_ids(raglan_tensor** out, const raglan_encoder* encoder,
                                                   const raglan_tensor* ids, const raglan_tensor* token_types,
                                                   const raglan_context* context);
RAGLAN_API raglan_status raglan_encoder_score_ids(raglan_tensor** out, const raglan_encoder* encoder,
                                                  const raglan_tensor* ids, const raglan_tensor* token_types,
                                                  const raglan_context* context);
RAGLAN_API raglan_status raglan_encoder_token_states(raglan_tensor** out, const raglan_encoder* encoder,
                                                     const raglan_tensor* ids,
                                                     const raglan_tensor* token_types,
                                                     const raglan_context* context);

/* These return 0 or NULL for a NULL encoder. */
RAGLAN_API int64_t raglan_encoder_hidden_size(const raglan_encoder* encoder);
RAGLAN_API int64_t raglan_encoder_output_size(const raglan_encoder* encoder);
RAGLAN_API int64_t raglan_encoder_num_labels(const raglan_encoder* encoder);
/* Returns the name of a label, or NULL if `index` is out of range. */
RAGLAN_API const char* raglan_encoder_label(const raglan_encoder* encoder, int64_t index);
RAGLAN_API int64_t raglan_encoder_max_tokens(const raglan_encoder* encoder);
RAGLAN_API const raglan_tokenizer* raglan_encoder_tokenizer(const raglan_encoder* encoder);
/* Returns the prompt that the model saved under a name such as "query", or NULL. */
RAGLAN_API const char* raglan_encoder_saved_prompt(const raglan_encoder* encoder, const char* name);

#ifdef __cplusplus
}
#endif
/* NOLINTEND(modernize-*, readability-identifier-naming) */
