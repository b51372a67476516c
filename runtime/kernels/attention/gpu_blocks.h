// What the launches of attention and of its gradient share.
#pragma once

#include "generators/kernels/attention/constants.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/attention/attention.h"

namespace raglan::gpu {

inline HeadSize size_of_heads(const Attention::Heads& heads) {
  return heads.head_size <= gpu_attention_keys(HeadSize::narrow) ? HeadSize::narrow : HeadSize::wide;
}

/// Without a bias the kernels still need a buffer for it.
inline Buffer bias_of(const Attention& job) {
  return job.position_bias.empty() ? Buffer(nullptr, 4, {1, 1}, {job.q.heads, 1})
                                   : job.position_bias.buffer();
}

/// The blocks of a call's queries, or of its keys, on the device.
class BlockTable {
 public:
  BlockTable(const Context& context, const Attention& job, Attention::Side side)
      : table_(context, numbers_of(job, side), job.query_sequences) {}

  /// Calls `launch(blocks)` on parts of the table that are short enough for one grid.
  void run(const Attention::Heads& out, const auto& launch) const {
    const Rows blocks{nullptr, DType::float32, std::ssize(table_.span()) / fields, out.heads * out.head_size};
    for_each_chunk(blocks, [&](std::int64_t begin, std::int64_t end) {
      launch(Buffer::rows_of(&table_.span()[begin * fields], {fields, 1}, {end - begin, fields}));
    });
  }

 private:
  static constexpr int fields = 7;

  static std::vector<std::int32_t> numbers_of(const Attention& job, Attention::Side side) {
    std::vector<std::int32_t> numbers;
    for (std::int64_t s = 0; s < job.query_sequences.entries(); ++s) {
      job.for_each_block_of(side, s, gpu_attention_queries, [&](const Attention::QueryBlock& block) {
        numbers.insert(numbers.end(), {block.first_query, block.queries, block.first_key, block.keys,
                                       block.earliest, block.latest, block.position});
      });
    }
    return numbers;
  }

  LodTable table_;
};

}  // namespace raglan::gpu
