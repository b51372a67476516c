// Extractive question answering: finds the span of a passage whose start and end logits have the highest sum.
#include <cmath>
#include <limits>

#include "models/text/windows.h"
#include "runtime/core/refuse.h"

namespace raglan::models {
namespace {

struct Candidate {
  Windows::Range window{};
  std::int64_t first = 0, last = 0;  ///< Rows. The window's first row stands for no answer.
  float logits = -std::numeric_limits<float>::infinity();
};

Candidate candidate(const Windows& windows, Windows::Range window, std::int64_t first, std::int64_t last) {
  return {window, first, last, windows.outputs(first)[0] + windows.outputs(last)[1]};
}

Candidate best_in(const Windows& windows, Windows::Range window, std::int64_t max_tokens) {
  const auto [begin, end] = windows.passage_rows(window);
  Candidate best;
  for (std::int64_t first = begin; first < end; ++first) {
    for (std::int64_t last = first; last < end && last - first < max_tokens; ++last) {
      if (const Candidate own = candidate(windows, window, first, last); own.logits > best.logits) best = own;
    }
  }
  return best;
}

/// Returns P(start) * P(end). Each softmax runs over the window's passage tokens and its first token, which
/// stands for no answer.
float probability_of(const Windows& windows, const Candidate& span) {
  const auto [begin, end] = windows.passage_rows(span.window);
  double probability = 1;
  for (const auto& [side, row] : {std::pair(0, span.first), {1, span.last}}) {
    const auto odds = [&](std::int64_t other) {
      return std::exp(double{windows.outputs(other)[side]} - windows.outputs(row)[side]);
    };
    double total = span.window.begin < begin ? odds(span.window.begin) : 0;
    for (std::int64_t other = begin; other < end; ++other) total += odds(other);
    probability /= total;
  }
  return static_cast<float>(probability);
}

TextSpan answer_in(const Windows& windows, std::int64_t text, const AnswerOptions& options) {
  const std::vector<Windows::Range> all = windows.windows_of(text);
  Candidate best;
  for (const Windows::Range window : all) {
    if (const Candidate own = best_in(windows, window, options.max_answer_tokens); own.logits > best.logits) {
      best = own;
    }
  }
  if (best.window.end == 0) return {.text = text};  // The passage has no tokens.
  if (options.allow_no_answer) {
    // A window that misses the answer reports none, so the best span is compared with the lowest no-answer
    // score of any window.
    const auto no_answer = [&](Windows::Range window) {
      return candidate(windows, window, window.begin, window.begin);
    };
    const Candidate none =
        no_answer(std::ranges::min(all, {}, [&](Windows::Range window) { return no_answer(window).logits; }));
    if (none.logits > best.logits) return {.text = text, .score = probability_of(windows, none)};
  }
  return {.text = text,
          .begin = windows.begin_of(best.first),
          .end = windows.end_of(best.last),
          .score = probability_of(windows, best)};
}

}  // namespace

std::vector<TextSpan> answer(const TextModel& model, Texts questions, Texts passages,
                             const AnswerOptions& options, const Context& context) {
  if (model.encoder.task() != EncoderTask::question_answering) {
    refuse(StatusCode::unsupported, "this model has no question-answering head");
  }
  if (options.max_answer_tokens < 1) {
    refuse(StatusCode::invalid_argument, "max_answer_tokens is {}, expected 1 or more",
           options.max_answer_tokens);
  }
  if (questions.size() != passages.size()) {
    refuse(StatusCode::invalid_argument,
           "there are {} question{s} and {} passage{s}, expected a passage for each question",
           questions.size(), passages.size());
  }
  const Windows windows(model, &Encoder::logits_of_ids, questions, passages, options.windows, context);
  std::vector<TextSpan> answers;
  answers.reserve(questions.size());
  for (std::int64_t text = 0; text < std::ssize(questions); ++text) {
    answers.push_back(answer_in(windows, text, options));
  }
  return answers;
}

}  // namespace raglan::models
