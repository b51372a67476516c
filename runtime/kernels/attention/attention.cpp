// Threads share the heads of the pieces by their work. No result depends on where the shares are cut.
#include "runtime/kernels/attention/attention.h"

#include <cmath>
#include <limits>

#include "generators/kernels/attention/constants.h"
#include "generators/kernels/gemm/constants.h"
#include "kernels/attend.h"
#include "runtime/core/context_internals.h"
#include "runtime/dispatch/parallel.h"
#include "runtime/dispatch/worker_arrays.h"
#include "runtime/kernels/gemm/matrix.h"

namespace raglan {
namespace {

using Piece = Attention::Piece;

/// The running softmax of one query, over tiles of its keys.
struct Running {
  float peak = std::numeric_limits<float>::lowest();
  double sum = 0;

  void add(std::span<double> totals, const float* means, float tile_peak, float tile_sum) {
    const double decay = std::exp(-std::abs(tile_peak - peak));
    const double kept = tile_peak > peak ? decay : 1;
    const double weight = tile_peak > peak ? tile_sum : tile_sum * decay;
    for (double& total : totals) total = total * kept + *means++ * weight;
    sum = sum * kept + weight;
    peak = std::max(peak, tile_peak);
  }
};

class Attender {
 public:
  Attender(const Context& context, const Attention& job, int workers)
      : job_(job),
        depth_(job.q.width / job.heads),
        width_(job.out.width / job.heads),
        most_rows_(std::min<std::int64_t>(job.query_sequences.longest, attention_queries)),
        panels_(context, workers,
                std::max(whole_.task_bytes(), Matrix::packed_bytes({}, DType::float32, depth_, most_rows_))),
        tiles_(context, job.key_sequences.longest > attention_keys ? workers : 0,
               most_rows_ * width_ * (sizeof(double) + 3 * sizeof(float))) {}

  void run(const Piece& piece, std::int64_t head, std::int64_t end_head, int worker) const {
    const std::int64_t head_bytes = rounded_up(piece.queries, panel_lanes) * depth_ * 4;
    const std::int64_t at_once = piece.keys > attention_keys ? 1 : grain_of(whole_.task_bytes(), head_bytes);
    for (; head < end_head; head += at_once) {
      const std::int64_t heads = std::min(at_once, end_head - head);
      const Matrix given{job_.q.row(piece.first_query) + head * depth_ * 4,
                         DType::float32,
                         heads * depth_,
                         piece.queries,
                         1,
                         job_.q.width};
      const Matrix queries = Matrix::packed({}, panels_[worker], DType::float32, given.depth, given.width);
      pack(copy_, given, queries);
      float* const out = reinterpret_cast<float*>(job_.out.row(piece.first_query)) + head * width_;
      if (piece.keys > attention_keys) {
        join_tiles(piece, queries, head, out, worker);
      } else if (piece.keys > 0) {
        Buffer results(out, 4, {width_, 1}, {heads, width_}, {piece.queries, job_.out.width});
        attend(whole_, piece, queries, head, 0, results, results, results);
      } else {
        for (int row = 0; row < piece.queries; ++row) {
          std::fill_n(out + row * job_.out.width, heads * width_, 0);
        }
      }
    }
  }

 private:
  using Code = decltype(kernels::attend({}, {}));

  void attend(const Code& code, const Piece& piece, const Matrix& queries, std::int64_t head,
              std::int64_t first_key, halide_buffer_t* out, halide_buffer_t* maxima,
              halide_buffer_t* sums) const {
    const std::int64_t begin = piece.first_key + first_key;
    const std::int64_t end = begin + std::min<std::int64_t>(attention_keys, piece.keys - first_key);
    code({.q = Buffer(queries.data, 4, {panel_lanes, 1}, {queries.depth, panel_lanes},
                      {parts_in(queries.width, panel_lanes), queries.panel_stride}),
          .k = Attention::by_heads(job_.k.slice(begin, end), job_.key_heads),
          .v = Attention::by_heads(job_.v.slice(begin, end), job_.key_heads),
          .first_head = static_cast<int>(head),
          .heads_per_key = static_cast<int>(job_.heads / job_.key_heads),
          .diagonal = static_cast<int>(std::min<std::int64_t>(piece.diagonal - first_key, attention_keys)),
          .scale = job_.scale,
          .out = out,
          .maxima = maxima,
          .sums = sums});
  }

  void join_tiles(const Piece& piece, const Matrix& queries, std::int64_t head, float* out,
                  int worker) const {
    const std::int64_t size = piece.queries * width_;
    const std::span totals(reinterpret_cast<double*>(tiles_[worker]), size);
    auto* const means = reinterpret_cast<float*>(totals.data() + size);
    const auto tile = [&](int part) -> Buffer {
      return {means + part * size, 4, {width_, 1}, {1, width_}, {piece.queries, width_}};
    };
    std::array<Running, attention_queries> running{};
    std::ranges::fill(totals, 0);
    for (std::int64_t key = 0; key < piece.keys; key += attention_keys) {
      attend(in_part_, piece, queries, head, key, tile(0), tile(1), tile(2));
      for (std::int64_t row = 0, at = 0; row < piece.queries; ++row, at += width_) {
        running[row].add(totals.subspan(at, width_), means + at, means[size + at], means[2 * size + at]);
      }
    }
    for (std::int64_t row = 0; row < piece.queries; ++row) {
      const double factor = 1 / std::max(running[row].sum, 1.0);
      std::ranges::transform(totals.subspan(row * width_, width_), out + row * job_.out.width,
                             [&](double total) { return static_cast<float>(total * factor); });
    }
  }

  const Attention& job_;
  Code whole_ = kernels::attend(DType::float32, Keys::all),
       in_part_ = kernels::attend(DType::float32, Keys::some);
  PatchCopy copy_{4};
  std::int64_t depth_, width_, most_rows_;
  WorkerArrays panels_, tiles_;
};

/// Of one head, in keys for a panel. The limit keeps the sums in range.
std::int64_t work_of(const Piece& piece) {
  return parts_in(piece.queries, panel_lanes) * (std::min(piece.keys, 1 << 20) + 8);
}

}  // namespace

void Attention::run(const Context& context) const {
  if (out.empty()) return;
  if (is_gpu(context)) {
    gpu::attend(context, *this);
    return;
  }
  const Scratch<Piece> pieces(context, most_pieces(attention_queries));
  const Scratch<std::int64_t> work_before(context, most_pieces(attention_queries) + 1);
  std::int64_t count = work_before[0] = 0;
  for_each_piece(attention_queries, [&](const Piece& piece) {
    work_before[count + 1] = work_before[count] + heads * work_of(piece);
    pieces[count++] = piece;
  });

  const Threads threads = context;
  const std::int64_t grain = grain_of(kernels::attend(DType::float32, Keys::all).task_bytes(),
                                      (q.row_bytes() + out.row_bytes()) / heads);
  const Attender attender(context, *this, threads.workers(work_before[count], grain));
  // A share has the heads that start in its work.
  threads.split(work_before[count], grain, [&](std::int64_t begin, std::int64_t end, int worker) {
    const std::span<const std::int64_t> starts = work_before.span().first(count);
    for (auto p = std::ranges::upper_bound(starts, begin) - starts.begin() - 1; p < count && starts[p] < end;
         ++p) {
      const auto head_at = [&](std::int64_t work) {
        return std::min(parts_in(std::max<std::int64_t>(work - starts[p], 0), work_of(pieces[p])), heads);
      };
      attender.run(pieces[p], head_at(begin), head_at(end), worker);
    }
  });
}

}  // namespace raglan
