#include "kernels/attention_gpu.h"
#include "runtime/device/alignment.h"
#include "runtime/device/launcher.h"
#include "runtime/kernels/attention/gpu_blocks.h"

namespace raglan::gpu {

void attend(const Context& context, const Attention& job) {
  const bool is_aligned =
      std::ranges::all_of(std::array{job.q, job.k, job.v, job.out}, [](const Attention::Heads& heads) {
        return is_vector_aligned({heads.data}, {heads.head_size, heads.row_stride}, sizeof(float));
      });
  const auto kernel =
      kernels::attention_gpu(size_of_heads(job.v), is_aligned ? HeadLayout::aligned : HeadLayout::unaligned);
  BlockTable(context, job, Attention::Side::queries).run(job.out, [&](halide_buffer_t* blocks) {
    Launcher{context}(kernel, {.blocks = blocks,
                               .q = job.q.buffer(),
                               .k = job.k.buffer(),
                               .bias = bias_of(job),
                               .has_bias = !job.position_bias.empty(),
                               .scale = job.scale,
                               .v = job.v.buffer(),
                               .out = job.out.buffer()});
  });
}

}  // namespace raglan::gpu
