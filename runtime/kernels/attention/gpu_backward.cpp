#include "kernels/attention_gradient_gpu.h"
#include "kernels/attention_statistics_gpu.h"
#include "runtime/device/launcher.h"
#include "runtime/kernels/attention/gpu_blocks.h"

namespace raglan::gpu {

void attend_backward(const Context& context, const Attention& job, const Attention::Gradients& gradients) {
  using Heads = Attention::Heads;
  constexpr std::int64_t columns = 4;
  const ScratchRows memory(context, DType::float32, job.q.rows, job.q.heads * columns);
  const Heads statistics{memory.rows.data, job.q.rows, job.q.heads, columns, memory.rows.width};
  const BlockTable queries(context, job, Attention::Side::queries);
  const BlockTable keys(context, job, Attention::Side::keys);
  const Launcher launch(context);
  const Heads& g = job.out;

  queries.run(statistics, [&](halide_buffer_t* blocks) {
    launch(kernels::attention_statistics_gpu(), {.blocks = blocks,
                                                 .q = job.q.buffer(),
                                                 .k = job.k.buffer(),
                                                 .bias = bias_of(job),
                                                 .has_bias = !job.position_bias.empty(),
                                                 .scale = job.scale,
                                                 .g = g.buffer(),
                                                 .v = job.v.buffer(),
                                                 .out = statistics.buffer()});
  });

  const auto sum_rows = [&](const BlockTable& table, const Heads& of_queries, const Heads& of_keys,
                            const Heads& summed, const Heads& out) {
    const bool is_transposed = &table == &keys;
    table.run(out, [&](halide_buffer_t* blocks) {
      launch(kernels::attention_gradient_gpu(size_of_heads(out)),
             {.blocks = blocks,
              .q = (is_transposed ? job.k : job.q).buffer(),
              .k = (is_transposed ? job.q : job.k).buffer(),
              .bias = bias_of(job),
              .has_bias = !job.position_bias.empty(),
              .scale = job.scale,
              .is_transposed = is_transposed,
              .statistics = statistics.buffer(),
              .of_queries = of_queries.buffer(),
              .of_keys = of_keys.buffer(),
              .summed = summed.buffer(),
              .out = out.buffer()});
    });
  };
  const Heads no_columns{g.data, g.rows, g.heads, 0, 0};
  sum_rows(queries, g, job.v, job.k, gradients.q);
  sum_rows(keys, job.v, g, job.q, gradients.k);
  sum_rows(keys, no_columns, no_columns, g, gradients.v);
}

}  // namespace raglan::gpu
