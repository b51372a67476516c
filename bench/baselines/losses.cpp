#include <cmath>
#include <limits>

#include "bench/baselines/baselines.h"

namespace raglan::bench::plain {
namespace {

constexpr float impossible = -std::numeric_limits<float>::infinity();

float log_sum_exp(std::span<const float> terms) {
  const float peak = std::ranges::max(terms);
  if (peak == impossible) return peak;
  float sum = 0;
  for (const float term : terms) sum += std::exp(term - peak);
  return peak + std::log(sum);
}

float crf_loss(const float* x, Size length, Size tags, const float* transition, const Size* labels) {
  const float* const steps = transition + 2 * tags;
  std::vector<float> paths(tags);
  std::vector<float> next(tags);
  std::vector<float> terms(tags);
  std::transform(transition, transition + tags, x, paths.begin(), std::plus());
  float labelled = transition[labels[0]] + x[labels[0]] + transition[tags + labels[length - 1]];
  for (Size row = 1; row < length; ++row) {
    for (Size tag = 0; tag < tags; ++tag) {
      for (Size from = 0; from < tags; ++from) terms[from] = paths[from] + steps[from * tags + tag];
      next[tag] = log_sum_exp(terms) + x[row * tags + tag];
    }
    paths.swap(next);
    labelled += steps[labels[row - 1] * tags + labels[row]] + x[row * tags + labels[row]];
  }
  std::ranges::transform(paths, std::span(transition + tags, tags), paths.begin(), std::plus());
  return log_sum_exp(paths) - labelled;
}

/// The blank is class 0. The even states are blanks, and the odd ones are the labels.
float ctc_loss(const float* x, Size length, Size classes, Indices labels) {
  const Size states = 2 * std::ssize(labels) + 1;
  std::vector<float> paths(states, impossible);
  paths[0] = 0;
  for (const float* row = x; row < x + length * classes; row += classes) {
    const float total = log_sum_exp(std::span(row, classes));
    for (Size state = states - 1; state >= 0; --state) {
      const bool is_label = state % 2 == 1;
      const bool may_skip = is_label && state > 1 && labels[state / 2] != labels[state / 2 - 1];
      const Size first = may_skip ? state - 2 : std::max<Size>(state - 1, 0);
      paths[state] = log_sum_exp(std::span(paths).subspan(first, state + 1 - first)) +
                     row[is_label ? labels[state / 2] : 0] - total;
    }
  }
  return -log_sum_exp(std::span(paths).last(std::min<Size>(states, 2)));
}

Baseline crf_baseline(const Call& call) {
  const Tensor x = input(call);
  return {.limit = Limit::read,
          .inputs = {x},
          .loop = [x, transition = input(call, "transition"), label = input(call, "label")](float* out) {
            const Sequences all = sequences_in(x);
            for (Size s = 0; s < all.count(); ++s) {
              out[s] = crf_loss(all.begin(s), all.length(s), all.width, floats(transition),
                                &ids_in(label)[all.offsets[s]]);
            }
          }};
}

Baseline ctc_baseline(const Call& call) {
  const Tensor x = input(call);
  return {.limit = Limit::read, .inputs = {x}, .loop = [x, label = input(call, "label")](float* out) {
            const Sequences all = sequences_in(x);
            const Indices offsets = offsets_of(label);
            for (Size s = 0; s < all.count(); ++s) {
              out[s] = ctc_loss(all.begin(s), all.length(s), all.width,
                                ids_in(label).subspan(offsets[s], offsets[s + 1] - offsets[s]));
            }
          }};
}

}  // namespace

Baselines loss_baselines() { return {{"linear_chain_crf", crf_baseline}, {"ctc_loss", ctc_baseline}}; }

}  // namespace raglan::bench::plain
