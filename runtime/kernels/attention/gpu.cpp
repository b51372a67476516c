#include <bit>
#include <deque>
#include <map>
#include <ranges>

#include "generators/kernels/attention/constants.h"
#include "kernels/attention_gpu.h"
#include "runtime/device/tables.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/attention/attention.h"

namespace raglan::gpu {

void attend(const Context& context, const Attention& job) {
  constexpr int fields = 7;
  // Every thread block of a launch runs as many barriers as the block with the most keys, so blocks with
  // similar key counts are launched together.
  std::map<std::uint32_t, Numbers, std::greater<>> by_tiles;
  job.for_each_query_block(gpu_attention_queries, [&](const Attention::QueryBlock& block) {
    Numbers& numbers = by_tiles[std::max(std::bit_ceil<std::uint32_t>(block.keys) / gpu_attention_keys, 4U)];
    numbers.insert(numbers.end(), {block.first_query, block.queries, block.first_key, block.keys,
                                   block.earliest, block.latest, block.position});
  });
  std::deque<LodTable> tables;
  for (const auto& [tiles, numbers] : by_tiles) tables.emplace_back(context, numbers, job.query_sequences);

  for (auto table = tables.begin(); const std::uint32_t tiles : std::views::keys(by_tiles)) {
    const std::span<const std::int32_t> numbers = table++->span();
    const Rows blocks{nullptr, DType::float32, std::ssize(numbers) / fields,
                      job.out.heads * job.out.head_size};
    for_each_chunk(blocks, [&](std::int64_t begin, std::int64_t end) {
      Launcher{context}(
          kernels::attention_gpu(),
          {.blocks = Buffer::rows_of(&numbers[begin * fields], {fields, 1}, {end - begin, fields}),
           .q = job.q.buffer(),
           .k = job.k.buffer(),
           .v = job.v.buffer(),
           .bias = job.position_bias.empty() ? Buffer(nullptr, 4, {1, 1}, {job.q.heads, 1})
                                             : job.position_bias.buffer(),
           .has_bias = !job.position_bias.empty(),
           .heads_per_key = static_cast<int>(job.q.heads / job.k.heads),
           .max_tiles = static_cast<int>(tiles),
           .scale = job.scale,
           .out = job.out.buffer()});
    });
  }
}

}  // namespace raglan::gpu
