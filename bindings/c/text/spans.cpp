// Entities and answers.
#include "bindings/c/text/texts.h"

using namespace raglan;

raglan_status raglan_encoder_find_entities(raglan_spans** out, const raglan_encoder* encoder,
                                           const char* const* texts, const size_t* sizes, size_t count,
                                           const raglan_entity_options* options,
                                           const raglan_context* context) {
  return c::call("Encoder", [&] {
    EntityOptions own;
    const std::uint32_t fields = options == nullptr ? 0 : c::checked_fields(options->fields, 2);
    if (fields > 0) own.aggregation = Aggregation(c::checked_choice("aggregation", options->aggregation, 4));
    if (fields > 1) own.windows.overlap = c::if_given(options->overlap);
    return c::commit(
        out, c::value("encoder", encoder)
                 .find_entities(c::text_views("texts", texts, sizes, count), own, c::context(context)));
  });
}

raglan_status raglan_encoder_answer(raglan_spans** out, const raglan_encoder* encoder,
                                    const char* const* questions, const size_t* question_sizes,
                                    const char* const* passages, const size_t* passage_sizes, size_t count,
                                    const raglan_answer_options* options, const raglan_context* context) {
  return c::call("Encoder", [&] {
    AnswerOptions own;
    const std::uint32_t fields = options == nullptr ? 0 : c::checked_fields(options->fields, 3);
    if (fields > 0) own.max_answer_tokens = options->max_answer_tokens;
    if (fields > 1) own.allow_no_answer = options->allow_no_answer;
    if (fields > 2) own.windows.overlap = c::if_given(options->overlap);
    return c::commit(out, c::value("encoder", encoder)
                              .answer(c::text_views("questions", questions, question_sizes, count),
                                      c::text_views("passages", passages, passage_sizes, count), own,
                                      c::context(context)));
  });
}

size_t raglan_spans_size(const raglan_spans* spans) {
  return spans != nullptr ? c::value("spans", spans).size() : 0;
}

raglan_span raglan_spans_at(const raglan_spans* spans, size_t index) {
  if (index >= raglan_spans_size(spans)) return {};
  const TextSpan& span = c::value("spans", spans)[index];
  return {static_cast<size_t>(span.text), static_cast<size_t>(span.begin), static_cast<size_t>(span.end),
          span.label.c_str(), span.score};
}

void raglan_spans_free(raglan_spans* spans) { delete reinterpret_cast<std::vector<TextSpan>*>(spans); }
