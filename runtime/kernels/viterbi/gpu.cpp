#include "kernels/viterbi_all_steps_gpu.h"
#include "runtime/device/launcher.h"
#include "runtime/kernels/viterbi/all_steps.h"

namespace raglan::gpu {

void run_all_steps(const Context& context, const Viterbi& job, const kernels::ViterbiStepArgs& first_step,
                   std::span<const std::int32_t> lengths) {
  const Launcher launch(context, job.error_flag);
  launch(kernels::viterbi_all_steps_gpu(job.x.dtype), {.x = first_step.x,
                                                       .transition = first_step.transition,
                                                       .scores = first_step.scores,
                                                       .starts = first_step.starts,
                                                       .lengths = Buffer(lengths),
                                                       .new_scores = first_step.new_scores,
                                                       .sources = first_step.sources});
}

}  // namespace raglan::gpu
