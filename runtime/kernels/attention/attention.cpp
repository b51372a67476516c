// Attention on the CPU. The unit of work is one head of one block of queries, and the threads split these
// units by estimated cost. The results do not depend on how the work is split.
#include "runtime/kernels/attention/attention.h"

#include <cmath>
#include <limits>

#include "generators/kernels/attention/constants.h"
#include "generators/kernels/gemm/panel_constants.h"
#include "kernels/attend.h"
#include "runtime/core/context_internals.h"
#include "runtime/dispatch/parallel.h"
#include "runtime/dispatch/worker_arrays.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan {
namespace {

using QueryBlock = Attention::QueryBlock;

/// The online softmax of one query, which merges the results of its key tiles as in FlashAttention.
struct OnlineSoftmax {
  float row_max = std::numeric_limits<float>::lowest();
  double sum = 0;

  void add(std::span<double> totals, const float* means, float tile_max, float tile_sum) {
    const double decay = std::exp(-std::abs(tile_max - row_max));
    const double rescale = tile_max > row_max ? decay : 1;
    const double weight = tile_max > row_max ? tile_sum : tile_sum * decay;
    for (double& total : totals) total = total * rescale + *means++ * weight;
    sum = sum * rescale + weight;
    row_max = std::max(row_max, tile_max);
  }
};

/// The position bias in the form that the kernel reads: with the columns reversed, so that consecutive
/// queries read consecutive numbers, and with a panel's worth of repeats at each end, so that only a panel's
/// first index needs a clamp. With no bias it is one row of zeros.
class PanelBias {
 public:
  PanelBias(const Context& context, Rows given)
      : width_(std::max<std::int64_t>(given.width, 1) + std::int64_t{2} * padding),
        table_(context, given.count * width_) {
    for (std::int64_t head = 0; head < given.count; ++head) {
      const std::span row(reinterpret_cast<const float*>(given.row(head)), given.width);
      float* const rest = std::fill_n(&table_[head * width_], padding, row.back());
      std::fill_n(std::ranges::reverse_copy(row, rest).out, padding, row.front());
    }
  }

  [[nodiscard]] Buffer buffer(std::int64_t heads) const {
    static constexpr std::array<float, 2 * padding + 1> zeros{};
    const bool is_given = !table_.span().empty();
    return Buffer::rows_of(is_given ? table_.data() : zeros.data(), {width_, 1},
                           {heads, is_given ? width_ : 0});
  }

  /// The column for a query that is `distance` positions after its key.
  [[nodiscard]] int column_for(std::int64_t distance) const {
    return static_cast<int>(
        std::clamp<std::int64_t>(width_ / 2 + distance, -attention_queries, width_ + attention_keys));
  }

 private:
  static constexpr int padding = panel_lanes - 1;

  std::int64_t width_;
  Scratch<float> table_;
};

class CpuAttention {
 public:
  CpuAttention(const Context& context, const Attention& job, int workers)
      : job_(job),
        bias_(context, job.position_bias),
        head_size_(job.q.head_size),
        value_size_(job.out.head_size),
        max_rows_(std::min<std::int64_t>(job.query_sequences.longest, attention_queries)),
        panels_(context, workers,
                std::max(all_keys_.task_bytes(),
                         Matrix::packed_bytes({}, DType::float32, head_size_, max_rows_))),
        tiles_(context, has_window_or_bias_ || job.key_sequences.longest > attention_keys ? workers : 0,
               max_rows_ * value_size_ * (sizeof(double) + 3 * sizeof(float))) {}

  void run(const QueryBlock& block, std::int64_t head, std::int64_t end_head, int worker) const {
    const std::int64_t head_bytes = round_up(block.queries, panel_lanes) * head_size_ * 4;
    const std::int64_t at_once =
        block.keys > attention_keys ? 1 : grain_of(all_keys_.task_bytes(), head_bytes);
    for (; head < end_head; head += at_once) {
      const std::int64_t heads = std::min(at_once, end_head - head);
      const Matrix given{reinterpret_cast<std::byte*>(job_.q.at(block.first_query, head)),
                         DType::float32,
                         heads * head_size_,
                         block.queries,
                         1,
                         job_.q.row_stride};
      const Matrix queries = Matrix::packed({}, panels_[worker], DType::float32, given.k_size, given.width);
      pack(copy_, given, queries);
      float* const out = job_.out.at(block.first_query, head);
      if (block.keys > attention_keys) {
        merge_key_tiles(block, queries, head, out, worker);
      } else if (block.keys > 0) {
        // With one tile, the rows' maxima and sums are not needed. The biased kernel stores them anyway, so
        // all rows write to one scratch row.
        Buffer unused(has_window_or_bias_ ? tiles_[worker] : nullptr, 4, {value_size_, 1}, {heads, 0},
                      {block.queries, 0});
        Buffer results(out, 4, {value_size_, 1}, {heads, value_size_}, {block.queries, job_.out.row_stride});
        Buffer& extra = has_window_or_bias_ ? unused : results;
        attend(has_window_or_bias_ ? some_keys_ : all_keys_, block, queries, head, 0, results, extra, extra);
      } else {
        for (int row = 0; row < block.queries; ++row) {
          std::fill_n(out + row * job_.out.row_stride, heads * value_size_, 0);
        }
      }
    }
  }

 private:
  using Code = decltype(kernels::attend({}, {}));

  void attend(const Code& code, const QueryBlock& block, const Matrix& queries, std::int64_t head,
              std::int64_t first_key, halide_buffer_t* out, halide_buffer_t* maxima,
              halide_buffer_t* sums) const {
    const std::int64_t begin = block.first_key + first_key;
    const std::int64_t end = begin + std::min<std::int64_t>(attention_keys, block.keys - first_key);
    const auto within_tile = [&](std::int64_t key) {
      return static_cast<int>(std::clamp<std::int64_t>(key - first_key, -attention_keys, attention_keys));
    };
    code({.q = Buffer(queries.data, 4, {panel_lanes, 1}, {queries.k_size, panel_lanes},
                      {ceil_div(queries.width, panel_lanes), queries.panel_stride}),
          .k = job_.k.buffer(begin, end),
          .v = job_.v.buffer(begin, end),
          .first_head = static_cast<int>(head),
          .heads_per_key = static_cast<int>(job_.q.heads / job_.k.heads),
          .earliest = within_tile(block.earliest),
          .latest = within_tile(block.latest),
          .bias = bias_.buffer(job_.q.heads),
          .bias_column = bias_.column_for(block.position - first_key),
          .scale = job_.scale,
          .out = out,
          .maxima = maxima,
          .sums = sums});
  }

  void merge_key_tiles(const QueryBlock& block, const Matrix& queries, std::int64_t head, float* out,
                       int worker) const {
    const std::int64_t size = block.queries * value_size_;
    const std::span totals(reinterpret_cast<double*>(tiles_[worker]), size);
    auto* const means = reinterpret_cast<float*>(totals.data() + size);
    const auto tile = [&](int part) -> Buffer {
      return {means + part * size, 4, {value_size_, 1}, {1, value_size_}, {block.queries, value_size_}};
    };
    std::array<OnlineSoftmax, attention_queries> running{};
    std::ranges::fill(totals, 0);
    for (std::int64_t key = 0; key < block.keys; key += attention_keys) {
      attend(some_keys_, block, queries, head, key, tile(0), tile(1), tile(2));
      for (std::int64_t row = 0, at = 0; row < block.queries; ++row, at += value_size_) {
        running[row].add(totals.subspan(at, value_size_), means + at, means[size + at], means[2 * size + at]);
      }
    }
    for (std::int64_t row = 0; row < block.queries; ++row) {
      const double factor = 1 / std::max(running[row].sum, 1.0);
      std::ranges::transform(totals.subspan(row * value_size_, value_size_), out + row * job_.out.row_stride,
                             [&](double total) { return static_cast<float>(total * factor); });
    }
  }

  const Attention& job_;
  PanelBias bias_;
  bool has_window_or_bias_ = job_.window < max_extent || !job_.position_bias.empty();
  Code all_keys_ = kernels::attend(DType::float32, Keys::all),
       some_keys_ = kernels::attend(DType::float32, has_window_or_bias_ ? Keys::biased : Keys::some);
  TileCopy copy_{4};
  std::int64_t head_size_, value_size_, max_rows_;
  WorkerArrays panels_, tiles_;
};

/// Estimates the cost of one head of a block, as panels of queries times keys. Capping the number of keys
/// prevents the total cost from overflowing.
std::int64_t work_of(const QueryBlock& block) {
  return ceil_div(block.queries, panel_lanes) * (std::min(block.keys, 1 << 20) + 8);
}

}  // namespace

void Attention::run(const Context& context) const {
  const std::int64_t heads = q.heads;
  if (out.rows * heads * out.head_size == 0) return;
  if (is_gpu(context)) {
    gpu::attend(context, *this);
    return;
  }
  const Scratch<QueryBlock> blocks(context, max_query_blocks(attention_queries));
  const Scratch<std::int64_t> work_before(context, max_query_blocks(attention_queries) + 1);
  std::int64_t count = work_before[0] = 0;
  for_each_query_block(attention_queries, [&](const QueryBlock& block) {
    work_before[count + 1] = work_before[count] + heads * work_of(block);
    blocks[count++] = block;
  });

  const Threads threads = context;
  // Tasks are small, so that even the heads of one short text are shared among threads.
  const std::int64_t grain =
      grain_of(kernels::attend(DType::float32, Keys::all).task_bytes(), (q.head_size + out.head_size) * 8);
  const CpuAttention attention(context, *this, threads.workers(work_before[count], grain));
  // `begin..end-1` is a range of cumulative cost. A task runs the heads that start in its range.
  threads.split(work_before[count], grain, [&](std::int64_t begin, std::int64_t end, int worker) {
    const std::span<const std::int64_t> starts = work_before.span().first(count);
    for (auto p = std::ranges::upper_bound(starts, begin) - starts.begin() - 1; p < count && starts[p] < end;
         ++p) {
      const auto head_at = [&](std::int64_t work) {
        return std::min(ceil_div(std::max<std::int64_t>(work - starts[p], 0), work_of(blocks[p])), heads);
      };
      attention.run(blocks[p], head_at(begin), head_at(end), worker);
    }
  });
}

}  // namespace raglan
