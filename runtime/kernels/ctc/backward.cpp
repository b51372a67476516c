#include "kernels/ctc_scores_grad.h"
#include "kernels/ctc_step_back.h"
#include "kernels/ctc_step_with_shares.h"
#include "runtime/core/refuse.h"
#include "runtime/kernels/ctc/ctc.h"

namespace raglan {

void CtcPaths::write_with_gradient(Rows losses, std::span<const std::int32_t> sequence_of_row,
                                   Rows out) const {
  if (out.empty()) {
    write_losses(losses);
    return;
  }
  // Each step stores the pairs up to the last sequence that is still running, and one spare granule.
  const std::vector<std::int64_t> step_starts = offsets_from(frames_.longest + 1, [&](std::int64_t t) {
    const std::int64_t last = ranked_.longer_than(t - 1) - 1;
    return (first_granules_[last] + granules_of(last) + 1) * ctc::granule;
  });
  if (step_starts.back() > max_extent) {
    refuse(StatusCode::too_large,
           "the rows times the labels of the sequences add up to {}, but the limit is {}", step_starts.back(),
           max_extent);
  }
  const auto column = [&](std::int64_t count) {
    return TensorInternals::allocate_scratch(context_, {out.dtype, Shape({count})});
  };
  const auto at_step = [&](const Tensor& all, int t) {
    return Rows::of(all).slice(step_starts[t], step_starts[t + 1]);
  };
  const Tensor blank_shares = column(step_starts.back());
  const Tensor stay_shares = column(step_starts.back());
  run_forward(
      kernels::ctc_step_with_shares(out.dtype),
      [&](int t) { return std::array{at_step(blank_shares, t), at_step(stay_shares, t)}; }, losses);

  const Tensor on_labels = column(step_starts.back());
  const std::array on_blanks{column(pairs()), column(pairs())};
  const LodTable lengths(context_, lengths_, frames_);
  const auto step_back = kernels::ctc_step_back(out.dtype);
  const auto run_group = [&](std::int64_t group, int last_step) {
    for (int t = last_step; t > 0; --t) {
      const Granules granules = running(group, t);
      run_kernel(context_, step_back,
                 {.classes = Buffer(elements_of<const std::int32_t>(classes_).first(pairs())),
                  .lengths = Buffer(lengths.span()),
                  .t = t,
                  .blank_shares = at_step(blank_shares, t).column(),
                  .stay_shares = at_step(stay_shares, t).column(),
                  .blanks = Rows::of(on_blanks.at(t % 2)).column(),
                  .labels = at_step(on_labels, t).column(),
                  .old_blanks = granules.of(Rows::of(on_blanks.at(1 - t % 2))),
                  .old_labels = granules.of(at_step(on_labels, t - 1))},
                 error_flag_);
    }
  };
  for_each_group(std::cref(run_group));

  std::vector<std::int32_t> place_of_row(out.count);
  for (std::int64_t rank = 0; rank < ranked_.size(); ++rank) {
    const std::int64_t first_row = frames_.offsets[ranked_.sequence(rank)];
    for (std::int64_t t = 0; t < ranked_.length(rank); ++t) {
      place_of_row[first_row + t] =
          static_cast<std::int32_t>(step_starts[t] + std::int64_t{first_granules_[rank]} * ctc::granule);
    }
  }
  const LodTable places(context_, place_of_row, frames_);
  const LodTable label_offsets = LodTable::of_offsets(context_, labels_);
  // With no labels at all, the kernel still needs an address for them.
  const Tensor& labels = narrow_labels_.elements() > 0 ? narrow_labels_ : classes_;
  const auto kernel = kernels::ctc_scores_grad(out.dtype);
  for_each_task(context_, out, grain_of(kernel.task_bytes(), 4 * (out.row_bytes() + cache_line)),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  run_kernel(context_, kernel,
                             {.log_probs = Rows::of(log_probs_).slice(begin, end).buffer(),
                              .blank = blank_,
                              .on_labels = Rows::of(on_labels).column(),
                              .places = Buffer(subrange(places.span(), begin, end)),
                              .sequences = Buffer(subrange(sequence_of_row, begin, end)),
                              .labels = Buffer(elements_of<const std::int32_t>(labels)),
                              .label_offsets = Buffer(label_offsets.span()),
                              .losses = losses.column(),
                              .out = out.slice(begin, end).buffer()},
                             error_flag_);
                });
}

}  // namespace raglan
