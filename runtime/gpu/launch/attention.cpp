#include "runtime/launch/attention.h"

#include <bit>
#include <deque>
#include <map>
#include <ranges>

#include "kernels/attend_in_blocks.h"
#include "runtime/gpu/launch/tables.h"
#include "runtime/launch/gpu_operations.h"

namespace raglan::gpu {

void attend(const Context& context, const Attention& job) {
  constexpr int fields = 5;
  // Every block of a launch passes the barriers of its longest, so those of about one length go together.
  std::map<std::uint32_t, Numbers, std::greater<>> by_tiles;
  job.for_each_piece(gpu_attention_queries, [&](const Attention::Piece& piece) {
    Numbers& numbers = by_tiles[std::max(std::bit_ceil<std::uint32_t>(piece.keys) / gpu_attention_keys, 4U)];
    numbers.insert(numbers.end(),
                   {piece.first_query, piece.queries, piece.first_key, piece.keys, piece.diagonal});
  });
  std::deque<Table> tables;
  for (const auto& [tiles, numbers] : by_tiles) tables.emplace_back(context, numbers);

  for (auto table = tables.begin(); const std::uint32_t tiles : std::views::keys(by_tiles)) {
    const std::span<const std::int32_t> numbers = table++->span();
    const Rows blocks{nullptr, DType::float32, std::ssize(numbers) / fields, job.out.width};
    for_each_slab(blocks, [&](std::int64_t begin, std::int64_t end) {
      Launcher{context}(kernels::attend_in_blocks(),
                        Buffer::rows_of(&numbers[begin * fields], {fields, 1}, {end - begin, fields}),
                        Attention::by_heads(job.q, job.heads), Attention::by_heads(job.k, job.key_heads),
                        Attention::by_heads(job.v, job.key_heads),
                        static_cast<int>(job.heads / job.key_heads), static_cast<int>(tiles), job.scale,
                        Attention::by_heads(job.out, job.heads));
    });
  }
}

}  // namespace raglan::gpu
