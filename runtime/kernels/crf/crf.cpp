#include "runtime/kernels/crf/crf.h"

#include "generators/kernels/crf/constants.h"
#include "kernels/crf_losses.h"
#include "kernels/crf_step.h"
#include "runtime/kernels/copy/padded.h"

namespace raglan {

CrfPaths::CrfPaths(const Context& context, const Tensor& x, const Tensor& transition, const Tensor& label,
                   Tensor arrivals, ErrorFlag error_flag)
    : context_(context),
      sequences_(last_level(x.lod())),
      labels_(Rows::of(label)),
      error_flag_(std::move(error_flag)),
      tags_(x.shape()[1]),
      x_(padded_copy(context, x, round_up(tags_, crf::granule))),
      transition_(padded_copy(context, transition, x_.shape()[1])),
      arrivals_(std::move(arrivals)),
      ranked_(context, sequences_),
      offsets_(LodTable::of_offsets(context, sequences_)),
      ranked_on_device_(context, ranked_.sequences(), sequences_),
      all_paths_(context, sequences_.entries()) {}

TensorSpec CrfPaths::arrivals_for(const Tensor& x) {
  return {DType::float64, Shape({x.shape()[0], round_up(x.shape()[1], crf::granule)})};
}

void CrfPaths::run_forward() const {
  const auto kernel = kernels::crf_step(x_.dtype());
  const auto step = [&](int t, halide_buffer_t* sequences) {
    run_kernel(context_, kernel,
               {.x = Rows::of(x_).buffer(),
                .transition = Rows::of(transition_).buffer(),
                .arrivals = arrivals(),
                .offsets = Buffer(offsets_.span()),
                .sequences = sequences,
                .t = t,
                .out = arrivals()});
  };
  for_each_step(kernel.task_bytes(), std::cref(step));
}

void CrfPaths::for_each_step(std::int64_t task_bytes,
                             const std::function<void(int, halide_buffer_t*)>& step) const {
  const std::int64_t count = ranked_.longer_than(0);
  // Each row reads all of `transition`.
  const std::int64_t bytes_each = x_.shape()[0] / count * transition_.elements() * size_of(x_.dtype());
  threads_of(context_).split(count, grain_of(task_bytes, bytes_each),
                             [&](std::int64_t first, std::int64_t end, int /*worker*/) {
                               for (int t = 0; t < ranked_.length(first); ++t) {
                                 while (ranked_.length(end - 1) <= t) --end;
                                 step(t, Buffer(subrange(ranked_on_device_.span(), first, end)));
                               }
                             });
}

void CrfPaths::write_losses(Rows losses) const {
  const auto kernel = kernels::crf_losses(x_.dtype());
  const std::int64_t bytes_each = (x_.shape()[0] / losses.count + tags_) * cache_line;
  for_each_task(context_, losses, grain_of(kernel.task_bytes(), bytes_each),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  run_kernel(context_, kernel,
                             {.x = Rows::of(x_).buffer(),
                              .transition = Rows::of(transition_).buffer(),
                              .arrivals = arrivals(),
                              .offsets = Buffer(subrange(offsets_.span(), begin, end + 1)),
                              .labels = labels_.as_int32(),
                              .losses = losses.slice(begin, end).column(),
                              .all_paths = Buffer(subrange(all_paths_.span(), begin, end))},
                             error_flag_);
                });
}

}  // namespace raglan
