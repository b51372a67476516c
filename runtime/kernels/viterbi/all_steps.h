#pragma once

#include "kernels/viterbi_step.h"
#include "runtime/kernels/viterbi/viterbi.h"

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

/// Runs every step of every sequence in one launch, on the buffers of `first_step`. `lengths` is on the GPU.
[[gnu::weak]] void run_all_steps(const Context& context, const Viterbi& job,
                                 const kernels::ViterbiStepArgs& first_step,
                                 std::span<const std::int32_t> lengths);

}  // namespace raglan::gpu
