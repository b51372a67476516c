#include "generators/kernels/crf/constants.h"
#include "kernels/crf_scores_grad.h"
#include "kernels/crf_step_back.h"
#include "kernels/crf_transition_grad.h"
#include "runtime/kernels/copy/padded.h"
#include "runtime/kernels/crf/crf.h"

namespace raglan {
namespace {

/// Returns a copy of the padded `transition` in which row 2 + b scores the steps into tag b.
Tensor with_steps_transposed(const Context& context, const Tensor& transition, std::int64_t tags) {
  const std::int64_t width = transition.shape()[1];
  const auto steps_of = [&](const Tensor& all, const Strides& strides) {
    return TensorInternals::view(all, {all.dtype(), Shape({tags, tags})}, strides,
                                 crf::first_step_row * width);
  };
  Tensor copy = padded_copy(context, transition, width);
  copy_elements(context, steps_of(transition, {1, width}), steps_of(copy, {width, 1}));
  return copy;
}

}  // namespace

std::int64_t CrfPaths::block_rows() const {
  return std::max<std::int64_t>(crf::min_block_rows, ceil_div(x_.shape()[0], crf::max_blocks));
}

Shape CrfPaths::blocks_shape() const {
  return Shape({ceil_div(x_.shape()[0], block_rows()), transition_.shape()[0], transition_.shape()[1]});
}

void CrfPaths::write_gradients(const Gradients& wanted) const {
  const Rows x = Rows::of(x_);
  const Tensor transposed = with_steps_transposed(context_, transition_, tags_);
  const Tensor marginals = TensorInternals::allocate_scratch(context_, x_.spec());
  const auto step_back = kernels::crf_step_back(x.dtype);
  const auto step = [&](int t, halide_buffer_t* sequences) {
    run_kernel(context_, step_back,
               {.x = x.buffer(),
                .transition = Rows::of(transposed).buffer(),
                .arrivals = arrivals(),
                .offsets = Buffer(offsets_.span()),
                .sequences = sequences,
                .t = t,
                .all_paths = Buffer(all_paths_.span()),
                .marginals = Rows::of(marginals).buffer(),
                .out = Rows::of(marginals).buffer()},
               error_flag_);
  };
  for_each_step(step_back.task_bytes(), std::cref(step));

  const auto run = [&](const auto& kernel, const auto&... last) {
    run_kernel(context_, kernel,
               {x.buffer(), Rows::of(transition_).buffer(), arrivals(), Buffer(offsets_.span()),
                Rows::of(marginals).buffer(), labels_.as_int32(), Buffer(wanted.sequence_of_row),
                wanted.losses.column(), wanted.loss_grads.column(), last...},
               error_flag_);
  };
  if (wanted.x_grad != nullptr) {
    const Rows out = Rows::of(*wanted.x_grad);
    const auto kernel = kernels::crf_scores_grad(x.dtype);
    for_each_task(context_, out, grain_of(kernel.task_bytes(), 2 * x.row_bytes()),
                  [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                    Buffer rows(out.row(begin), out.element_size(), {tags_, 1}, {end - begin, tags_, begin});
                    run(kernel, static_cast<halide_buffer_t*>(rows));
                  });
  }
  if (wanted.transition_blocks != nullptr) {
    const Rows blocks = Rows::of(*wanted.transition_blocks);
    const auto kernel = kernels::crf_transition_grad(x.dtype);
    for_each_task(context_, blocks, 1, [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
      Buffer part = Buffer::planes_of(reinterpret_cast<const double*>(blocks.row(begin)), {x.width, 1},
                                      {transition_.shape()[0], x.width}, {end - begin, blocks.width, begin});
      run(kernel, static_cast<int>(block_rows()), static_cast<halide_buffer_t*>(part));
    });
  }
}

}  // namespace raglan
