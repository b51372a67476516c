#pragma once

#include <algorithm>

#include "runtime/core/lod_levels.h"
#include "runtime/dispatch/rows.h"

namespace raglan {

/// The computation of `sequence_attention`, in `float32`. Each row holds all the heads of one token.
struct Attention {
  /// Consecutive queries of one sequence, and the keys that any of them sees. The last three members count
  /// from `first_key`, and each rises by one from a query to the next.
  struct QueryBlock {
    std::int32_t first_query, queries;
    std::int32_t first_key, keys;
    std::int32_t earliest, latest;  ///< The first query sees those keys that lie in this range.
    std::int32_t position;          ///< The key that is at the first query's position.
  };

  static constexpr std::int64_t max_bias_columns = std::int64_t{1} << 30;

  /// Rows that may have gaps between them, as when q, k and v are columns of one matrix.
  struct Heads {
    std::byte* data;
    std::int64_t rows, heads, head_size;
    std::int64_t row_stride;  ///< In elements.

    static Heads of(const Tensor& tensor) {
      const Shape& shape = tensor.shape();
      // An empty tensor may have a null pointer, to which no stride may be added.
      return {TensorInternals::bytes(tensor), shape[0], shape[1], shape[2],
              shape[0] > 1 && tensor.elements() > 0 ? tensor.strides()[0] : 0};
    }

    [[nodiscard]] float* at(std::int64_t row, std::int64_t head) const {
      return reinterpret_cast<float*>(data) + row * row_stride + head * head_size;
    }
    /// Views rows `begin..end-1` with the dimensions (element, head, row).
    [[nodiscard]] Buffer buffer(std::int64_t begin, std::int64_t end) const {
      return {at(begin, 0), 4, {head_size, 1}, {heads, head_size}, {end - begin, row_stride}};
    }
    [[nodiscard]] Buffer buffer() const { return buffer(0, rows); }
  };

  enum class Side : std::uint8_t { queries, keys };

  /// Each has one head for each query head, even if key heads are shared. The caller sums those.
  struct Gradients {
    Heads q, k, v;
  };

  Heads q, k, v, out;
  const LodLevel& query_sequences;
  const LodLevel& key_sequences;
  float scale;
  bool causal;
  std::int64_t window;
  Rows position_bias;  ///< It is empty if there is none.

  void run(const Context& context) const;

  [[nodiscard]] std::int64_t max_query_blocks(std::int64_t size) const {
    return std::min(query_sequences.entries(), q.rows) + q.rows / size;
  }

  /// Splits each sequence into blocks of at most `size` queries.
  void for_each_query_block(std::int32_t size, const auto& visit) const {
    for (std::int64_t s = 0; s < query_sequences.entries(); ++s) {
      for_each_block_of(Side::queries, s, size, visit);
    }
  }

  /// Splits sequence `s` into blocks of at most `size` queries. With `Side::keys` it splits the keys, and
  /// each block's members for queries and for keys are swapped.
  void for_each_block_of(Side side, std::int64_t s, std::int32_t size, const auto& visit) const {
    const LodLevel& own = side == Side::queries ? query_sequences : key_sequences;
    const LodLevel& others = side == Side::queries ? key_sequences : query_sequences;
    const std::int32_t end = own.offsets32[s + 1];
    const std::int64_t keys = others.length(s);
    const std::int64_t before = causal && side == Side::keys ? 0 : window;
    const std::int64_t after = causal && side == Side::queries ? 0 : window;
    for (std::int32_t first = own.offsets32[s], count = 0; first < end; first += count) {
      count = std::min(size, end - first);
      const std::int64_t position = keys - (end - first);
      const std::int64_t low = std::clamp<std::int64_t>(position - before, 0, keys);
      const std::int64_t seen = std::clamp(position + count + after, low, keys) - low;
      // The clamp keeps a bound within int32. It changes no query's visible keys, even for the lanes that
      // pad the last panel.
      const auto bound = [&](std::int64_t key) {
        return static_cast<std::int32_t>(std::clamp<std::int64_t>(key - low, -2 * std::int64_t{size}, seen));
      };
      visit(QueryBlock{.first_query = first,
                       .queries = count,
                       .first_key = static_cast<std::int32_t>(others.offsets[s] + low),
                       .keys = static_cast<std::int32_t>(seen),
                       .earliest = bound(position - before),
                       .latest = bound(position + after),
                       .position = static_cast<std::int32_t>(position - low)});
    }
  }
};

}  // namespace raglan

// Defined in the GPU library. "runtime/core/gpu_calls.h" says why such declarations are weak.
namespace raglan::gpu {

[[gnu::weak]] void attend(const Context& context, const Attention& job);
/// Here `job.out` is the gradient of the output. Every head must consist of aligned vectors of 16 bytes.
[[gnu::weak]] void attend_backward(const Context& context, const Attention& job,
                                   const Attention::Gradients& gradients);

}  // namespace raglan::gpu
