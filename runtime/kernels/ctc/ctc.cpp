#include "runtime/kernels/ctc/ctc.h"

#include <numeric>
#include <ranges>

#include "kernels/ctc_losses.h"
#include "kernels/prepare_ctc_labels.h"
#include "runtime/core/refuse.h"
#include "runtime/kernels/copy/copy.h"
#include "runtime/kernels/elementwise/elementwise.h"
#include "runtime/kernels/flat_reduce/check_range.h"
#include "runtime/kernels/row_moves/gather_rows.h"

namespace raglan {
namespace {

std::string describe_bad_element(BadElement bad, std::int32_t classes) {
  if (bad.value == ctc::blank_marker) return format("label holds the blank at position {}", bad.position);
  return format("label holds {} at position {}, expected a class from 0 to {}", bad.value, bad.position,
                classes - 1);
}

}  // namespace

CtcPaths::CtcPaths(const Context& context, const char* op, const Tensor& log_probs, const Tensor& label,
                   std::int64_t blank)
    : context_(context),
      frames_(last_level(log_probs.lod())),
      labels_(last_level(label.lod())),
      blank_(static_cast<int>(blank)),
      ranked_(context, frames_),
      log_probs_(log_probs),
      narrow_labels_(TensorInternals::allocate_scratch(context, {DType::int32, label.shape()})) {
  const Tensor marked = TensorInternals::allocate_scratch(context, {DType::int64, label.shape()});
  map_elements(context, kernels::prepare_ctc_labels(label.dtype()),
               {.inputs = {label},
                .outputs = {marked, narrow_labels_},
                .constants = {static_cast<std::uint64_t>(blank)}});
  error_flag_ =
      check_range(context, marked, RangeCheck::outside(op, log_probs.shape()[1], describe_bad_element));
  // The last step of a sequence reads a row, and ignores it.
  if (log_probs.elements() == 0) {
    log_probs_ =
        TensorInternals::allocate_scratch(context, {log_probs.dtype(), with_rows(log_probs.shape(), 1)});
    fill_elements(context, 0, log_probs_);
  }
  lay_out_groups(kernels::ctc_step(log_probs.dtype()).task_bytes());
  fill_tables();
}

std::int64_t CtcPaths::granules_of(std::int64_t rank) const {
  return labels_.length(ranked_.sequence(rank)) / ctc::granule + 1;
}

void CtcPaths::lay_out_groups(std::int64_t task_bytes) {
  constexpr std::int64_t bytes_per_granule = sizeof(double) * 4 * ctc::granule;
  std::int64_t next = 0;
  for (std::int64_t rank = 0, group_bytes = 0; rank < ranked_.size(); ++rank) {
    if (rank == 0 || (group_bytes >= task_bytes && !is_gpu(context_))) {
      group_ranks_.push_back(rank);
      group_bytes = 0;
      ++next;
    }
    first_granules_.push_back(static_cast<std::int32_t>(next));
    next += granules_of(rank);
    group_bytes += granules_of(rank) * (ranked_.length(rank) + 1) * bytes_per_granule;
  }
  group_ranks_.push_back(ranked_.size());
  if (next >= max_extent / 2 / ctc::granule) {
    refuse(StatusCode::too_large, "the labels and their padding take {} places, but the limit is {}",
           next * ctc::granule, max_extent / 2);
  }
  lengths_.resize(next + 1);
  first_rows_.resize(next + 1);
}

void CtcPaths::fill_tables() {
  std::vector<std::int32_t> label_of_pair(pairs(), -1);
  for (std::int64_t rank = 0; rank < ranked_.size(); ++rank) {
    const std::int32_t sequence = ranked_.sequence(rank);
    const std::int64_t first = first_granules_[rank];
    std::fill_n(&lengths_[first], granules_of(rank), frames_.length(sequence));
    std::fill_n(&first_rows_[first], granules_of(rank), frames_.offsets32[sequence]);
    std::int32_t* const pairs = &label_of_pair[first * ctc::granule];
    std::iota(pairs, pairs + labels_.length(sequence), labels_.offsets32[sequence]);
  }
  classes_ = TensorInternals::allocate_scratch(context_, {DType::int32, Shape({pairs()})});
  const LodTable table(context_, label_of_pair, labels_);
  gather_rows(context_, Rows::of(narrow_labels_), Rows::of(table.span()), Rows::of(classes_),
              {.filler = ~std::uint64_t{0}});
}

CtcPaths::Granules CtcPaths::running(std::int64_t group, std::int64_t t) const {
  const auto ranks = std::views::iota(group_ranks_[group], group_ranks_[group + 1]);
  const std::int64_t last =
      *std::ranges::partition_point(ranks, [&](std::int64_t rank) { return ranked_.length(rank) >= t; }) - 1;
  return {first_granules_[ranks.front()], first_granules_[last] + granules_of(last)};
}

void CtcPaths::for_each_group(const std::function<void(std::int64_t, int)>& visit) const {
  threads_of(context_).split(std::ssize(group_ranks_) - 1, 1,
                             [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                               for (std::int64_t group = begin; group < end; ++group) {
                                 visit(group, static_cast<int>(ranked_.length(group_ranks_[group])));
                               }
                             });
}

void CtcPaths::run_forward(const StepKernel& kernel, const std::function<std::array<Rows, 2>(int)>& shares_at,
                           Rows losses) const {
  // Each array has two halves, which the steps write in turn.
  const Scratch<double> blanks(context_, 2 * pairs());
  const Scratch<double> labels(context_, 2 * pairs());
  const auto half = [&](const Scratch<double>& both, std::int64_t t) {
    return both.span().subspan(t % 2 * pairs(), pairs());
  };
  std::vector<std::int32_t> last_blanks(ranked_.size());
  for (std::int64_t rank = 0; rank < ranked_.size(); ++rank) {
    const std::int32_t sequence = ranked_.sequence(rank);
    last_blanks[sequence] = static_cast<std::int32_t>(ranked_.length(rank) % 2 * pairs() +
                                                      std::int64_t{first_granules_[rank]} * ctc::granule +
                                                      labels_.length(sequence));
  }
  const LodTable places(context_, last_blanks, labels_);
  const LodTable lengths(context_, lengths_, frames_);
  const LodTable first_rows(context_, first_rows_, frames_);

  const auto run_group = [&](std::int64_t group, int last_step) {
    for (int t = 0; t <= last_step; ++t) {
      const Granules granules = running(group, t);
      const auto [blank_shares, stay_shares] = shares_at(t);
      run_kernel(context_, kernel,
                 {.classes = Buffer(elements_of<const std::int32_t>(classes_).first(pairs())),
                  .lengths = Buffer(lengths.span()),
                  .t = t,
                  .log_probs = Rows::of(log_probs_).buffer(),
                  .first_rows = Buffer(first_rows.span()),
                  .blank = blank_,
                  .blanks = Buffer(half(blanks, t + 1)),
                  .labels = Buffer(half(labels, t + 1)),
                  .new_blanks = granules.of(half(blanks, t).data()),
                  .new_labels = granules.of(half(labels, t).data()),
                  .blank_shares = granules.of(blank_shares),
                  .stay_shares = granules.of(stay_shares)},
                 error_flag_);
    }
  };
  for_each_group(std::cref(run_group));
  if (losses.empty()) return;
  run_kernel(context_, kernels::ctc_losses(losses.dtype),
             {.blanks = Buffer(blanks.span()), .places = Buffer(places.span()), .out = losses.column()},
             error_flag_);
}

void CtcPaths::write_losses(Rows losses) const {
  // This kernel stores no shares, but its buffers still need an address.
  const Scratch<std::byte> memory(context_, pairs() * losses.element_size());
  const Rows unused{memory.data(), losses.dtype, pairs(), 1};
  run_forward(kernels::ctc_step(losses.dtype), [&](int) { return std::array{unused, unused}; }, losses);
}

}  // namespace raglan
