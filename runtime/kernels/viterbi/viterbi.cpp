// Consecutive sequences are decoded in groups whose scores fit in cache. On the CPU a group's sequences
// advance one time step together, so that it can overlap their long dependency chains of comparisons.
#include "runtime/kernels/viterbi/viterbi.h"

#include <algorithm>

#include "generators/kernels/viterbi/constants.h"
#include "kernels/viterbi_step.h"
#include "kernels/viterbi_trace.h"
#include "runtime/core/element.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/copy/padded.h"
#include "runtime/kernels/viterbi/all_steps.h"

namespace raglan {
namespace {

/// Pads the number of tags for the CPU kernel. More than `tag_granule` tags are padded to a multiple of twice
/// that, which gives more independent dependency chains.
std::int64_t padded(std::int64_t tags) {
  const std::int64_t multiple = tags <= tag_granule ? tag_granule : 2 * tag_granule;
  return round_up(tags, multiple);
}

class Decoder {
 public:
  Decoder(const Context& context, const Viterbi& job)
      : context_(context),
        job_(job),
        offsets_(job.sequences.offsets32),
        step_(kernels::viterbi_step(job.x.dtype)),
        trace_(kernels::viterbi_trace(job.x.dtype)),
        wide_(compute_dtype(job.x.dtype)),
        tags_(is_gpu(context) ? job.x.width : padded(job.x.width)),
        group_rows_(std::clamp(
            grain_of(is_gpu(context) ? gpu_group_bytes : step_.task_bytes(), tags_ * (size_of(wide_) + 4)),
            job.sequences.longest, job.x.count)),
        all_rows_(threads_of(context).workers(job.x.count, group_rows_) * group_rows_),
        transition_(padded_copy(context, job.transition.tensor(), tags_)),
        scores_(context, all_rows_ * tags_ * size_of(wide_)),
        sources_(context, all_rows_ * tags_),
        starts_(ContextInternals::host_of(context), all_rows_),
        lengths_(ContextInternals::host_of(context), all_rows_) {}

  /// Each task decodes the sequences that start in its range of rows.
  void run() const {
    const auto from_row = [&](std::int64_t row) {
      return std::ranges::lower_bound(offsets_, row) - offsets_.begin();
    };
    threads_of(context_).split(
        job_.x.count, group_rows_, [&](std::int64_t begin, std::int64_t end, int worker) {
          for (std::int64_t first = from_row(begin), last = from_row(end); first < last;) {
            const std::int64_t next = std::min(last, from_row(offsets_[first] + group_rows_ + 1) - 1);
            decode(first, next, worker * group_rows_);
            first = next;
          }
        });
  }

 private:
  static constexpr std::int64_t gpu_group_bytes = std::int64_t{1} << 28;

  /// Writes the starts and lengths of the non-empty sequences in `first..last-1`, longest first, to the
  /// tables from index `base` on. Returns how many there are.
  [[nodiscard]] std::int64_t sort_by_length(std::int64_t first, std::int64_t last, std::int64_t base) const {
    const auto length = [&](std::int64_t s) { return offsets_[s + 1] - offsets_[s]; };
    std::int64_t end = base;
    for (std::int64_t s = first; s < last; ++s) {
      if (length(s) > 0) starts_[end++] = static_cast<std::int32_t>(s);
    }
    std::ranges::sort(subrange(starts_.span(), base, end), std::greater(), length);
    for (std::int64_t k = base; k < end; ++k) {
      lengths_[k] = length(starts_[k]);
      starts_[k] = offsets_[starts_[k]] - offsets_[first];
    }
    return end - base;
  }

  /// Decodes sequences `first..last-1`, using the scratch rows from `base` on.
  void decode(std::int64_t first, std::int64_t last, std::int64_t base) const {
    const std::int64_t count = sort_by_length(first, last, base);
    if (count == 0) return;
    const std::span<const std::int32_t> lengths = lengths_.span().subspan(base, count);
    const LodTable starts(context_, starts_.span().subspan(base, count), job_.sequences);
    const LodTable kernel_lengths(context_, lengths, job_.sequences);
    const Rows x = job_.x.slice(offsets_[first], offsets_[last]);
    Buffer emissions = x.buffer();
    Buffer transition = Rows::of(transition_).buffer();
    Buffer scores = Rows{scores_.data(), wide_, all_rows_, tags_}.slice(base, base + x.count).buffer();
    Buffer sources = Buffer::rows_of(sources_.data() + base * tags_, {tags_, 1}, {x.count, tags_});

    Buffer all_starts(starts.span());
    kernels::ViterbiStepArgs step{.x = emissions,
                                  .transition = transition,
                                  .scores = scores,
                                  .starts = all_starts,
                                  .t = 0,
                                  .new_scores = scores,
                                  .sources = sources};
    if (is_gpu(context_) && tags_ <= gpu_max_block_tags) {
      gpu::run_all_steps(context_, job_, step, kernel_lengths.span());
    } else {
      for (std::int64_t alive = count; step.t < lengths[0]; ++step.t) {
        while (lengths[alive - 1] <= step.t) --alive;
        Buffer alive_starts(starts.span().first(alive));
        step.starts = alive_starts;
        run_kernel(context_, step_, step, job_.error_flag);
      }
    }
    const std::span path(job_.path + offsets_[first], x.count);
    const Rows labels = job_.labels
                            ? job_.labels->slice(offsets_[first], offsets_[last])
                            : Rows{reinterpret_cast<std::byte*>(path.data()), DType::int64, x.count, 1};
    run_kernel(context_, trace_,
               {.x = emissions,
                .transition = transition,
                .scores = scores,
                .starts = all_starts,
                .lengths = Buffer(kernel_lengths.span()),
                .sources = sources,
                .labels = labels.as_int32(),
                .labelled = job_.labels.has_value(),
                .path = Buffer(path)},
               job_.error_flag);
  }

  const Context& context_;
  const Viterbi& job_;
  std::span<const std::int32_t> offsets_;
  decltype(kernels::viterbi_step({})) step_;
  decltype(kernels::viterbi_trace({})) trace_;
  DType wide_;
  std::int64_t tags_, group_rows_, all_rows_;
  Tensor transition_;
  Scratch<std::byte> scores_;
  Scratch<std::uint32_t> sources_;
  Scratch<std::int32_t> starts_, lengths_;
};

}  // namespace

void Viterbi::run(const Context& context) const {
  if (x.count > 0) Decoder(context, *this).run();
}

}  // namespace raglan
