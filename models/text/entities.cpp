// Token classification: joins the labels of tokens into entities, as transformers' pipeline does.
#include <algorithm>

#include "models/text/windows.h"
#include "runtime/core/refuse.h"

namespace raglan::models {
namespace {

/// A label of the BIO, BIOES or BILOU scheme, such as "B-PER". A label with no such prefix continues an
/// entity.
struct Tag {
  /// Only a model with labels such as "B-PER" or "I-PER" has a scheme. Otherwise "E-MAIL" is a whole name.
  Tag(std::span<const std::string> labels, std::size_t index) : type(labels[index]) {
    const auto has_prefix = [](std::string_view name, std::string_view letters) {
      return name.size() > 2 && name[1] == '-' && letters.find(name[0]) != std::string_view::npos;
    };
    const std::string_view label = type;
    if (!has_prefix(label, "BIESLU") ||
        std::ranges::none_of(labels, [&](std::string_view name) { return has_prefix(name, "BI"); })) {
      return;
    }
    type.remove_prefix(2);
    const bool is_alone = label[0] == 'S' || label[0] == 'U';
    opens = is_alone || label[0] == 'B';
    closes = is_alone || label[0] == 'E' || label[0] == 'L';
  }

  [[nodiscard]] bool goes_on_with(const Tag& next) const {
    return type == next.type && !closes && !next.opens;
  }

  std::string_view type;
  bool opens = false, closes = false;
};

/// A token, a word or a whole entity.
struct Labelled {
  [[nodiscard]] float score() const { return static_cast<float>(sum_of_probabilities / parts); }

  void extend_with(const Labelled& next) {
    end = std::max(end, next.end);
    tag.closes = next.tag.closes;
    sum_of_probabilities += next.sum_of_probabilities;
    parts += next.parts;
    window = next.window;
    ends_window = next.ends_window;
  }

  std::int64_t begin, end;
  Tag tag;
  double sum_of_probabilities;
  int parts = 1;
  std::int64_t window = 0;
  bool starts_window = false, ends_window = false;
};

/// Gives the tokens `rows` the one label that `aggregation` chooses.
Labelled label_of(const Windows& windows, Windows::Range rows, Aggregation aggregation,
                  std::span<const std::string> names) {
  const auto peak = [&](std::int64_t row) { return std::ranges::max(windows.outputs(row)); };
  std::int64_t deciding = rows.begin;
  for (std::int64_t row = rows.begin; aggregation == Aggregation::max && row < rows.end; ++row) {
    if (peak(row) > peak(deciding)) deciding = row;
  }
  std::vector<float> probabilities(windows.outputs(deciding).begin(), windows.outputs(deciding).end());
  if (aggregation == Aggregation::average) {
    for (std::int64_t row = rows.begin + 1; row < rows.end; ++row) {
      std::ranges::transform(probabilities, windows.outputs(row), probabilities.begin(), std::plus());
    }
    for (float& sum : probabilities) sum /= static_cast<float>(rows.end - rows.begin);
  }
  const auto best = std::ranges::max_element(probabilities);
  return {windows.begin_of(rows.begin), windows.end_of(rows.end - 1),
          Tag(names, best - probabilities.begin()), *best};
}

/// Leaves out of each window the words that its ends cut, if the neighbouring window has them whole.
void keep_whole_words(const Windows& windows, std::span<Windows::Range> passages) {
  const std::vector<Windows::Range> whole(passages.begin(), passages.end());
  const std::int64_t overlap = windows.overlap();
  for (std::size_t i = 1; i < whole.size(); ++i) {
    // These are the rows of the first token that the two windows share.
    const std::int64_t in_earlier = whole[i - 1].end - overlap;
    const std::int64_t in_later = whole[i].begin;
    std::vector<std::int64_t> word_starts;
    for (std::int64_t token = 0; token <= overlap; ++token) {
      if (!windows.continues_word(in_earlier + token - 1, in_later + token)) word_starts.push_back(token);
    }
    if (word_starts.empty()) continue;
    passages[i - 1].end = in_earlier + word_starts.back();
    passages[i].begin = in_later + word_starts.front();
  }
}

/// Returns the entities that each window of a text has, in the order of their starts.
std::vector<Labelled> entities_by_window(const Windows& windows, std::int64_t text, Aggregation aggregation,
                                         std::span<const std::string> names) {
  std::vector<Labelled> found;
  std::vector<Windows::Range> passages = windows.windows_of(text);
  for (Windows::Range& rows : passages) rows = windows.passage_rows(rows);
  if (aggregation != Aggregation::simple) keep_whole_words(windows, passages);
  for (std::int64_t index = 0; const auto [first, last] : passages) {
    for (std::int64_t begin = first, end = 0; begin < last; begin = end) {
      end = begin + 1;
      while (aggregation != Aggregation::simple && end < last && windows.continues_word(end - 1, end)) {
        ++end;
      }
      Labelled part = label_of(windows, {begin, end}, aggregation, names);
      part.window = index;
      part.starts_window = begin == first;
      part.ends_window = end == last;
      const bool goes_on = begin > first && found.back().tag.goes_on_with(part.tag);
      goes_on ? found.back().extend_with(part) : found.push_back(part);
    }
    ++index;
  }
  std::erase_if(found, [](const Labelled& each) { return each.tag.type == "O"; });
  std::ranges::stable_sort(found, {}, &Labelled::begin);
  return found;
}

/// Of two entities that overlap, this keeps the longer one, or else the more probable. An entity that no
/// window holds whole is joined from its pieces.
std::vector<Labelled> merged(const std::vector<Labelled>& found) {
  std::vector<Labelled> kept;
  for (const Labelled& next : found) {
    if (kept.empty()) {
      kept.push_back(next);
      continue;
    }
    Labelled& last = kept.back();
    const bool overlaps = next.begin < last.end && next.window != last.window;
    const bool is_cut = last.ends_window && next.starts_window && next.window > last.window &&
                        last.tag.goes_on_with(next.tag);
    const auto rank = [](const Labelled& each) { return std::pair(each.end - each.begin, each.score()); };
    if (is_cut && next.begin > last.begin && (overlaps || next.window == last.window + 1)) {
      last.extend_with(next);
    } else if (!overlaps) {
      kept.push_back(next);
    } else if (rank(next) > rank(last)) {
      last = next;
    }
  }
  return kept;
}

}  // namespace

std::vector<TextSpan> find_entities(const TextModel& model, Texts texts, const EntityOptions& options,
                                    const Context& context) {
  if (model.encoder.task() != EncoderTask::token_classification) {
    refuse(StatusCode::unsupported, "this model has no token-classification head");
  }
  if (options.aggregation > Aggregation::max) {
    refuse(StatusCode::invalid_argument, "aggregation is {}, expected 0 to 3",
           static_cast<int>(options.aggregation));
  }
  const Windows windows(model, &Encoder::classify_ids, texts, std::nullopt, options.windows, context);
  std::vector<TextSpan> entities;
  for (std::int64_t text = 0; text < std::ssize(texts); ++text) {
    for (const Labelled& each :
         merged(entities_by_window(windows, text, options.aggregation, model.encoder.labels()))) {
      entities.push_back({text, each.begin, each.end, std::string(each.tag.type), each.score()});
    }
  }
  return entities;
}

}  // namespace raglan::models
