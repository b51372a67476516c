// The GPU's side of what is in "runtime/launch/", and of the operators that plan for themselves. Each only
// puts work in the context's stream. "runtime/core/gpu_calls.h" says why they are weak.
#pragma once

#include <raglan/rank_table.h>

#include <functional>

#include "runtime/launch/elementwise.h"
#include "runtime/launch/forbidden.h"
#include "runtime/launch/gather_rows.h"
#include "runtime/launch/recipes.h"
#include "runtime/launch/segment_reduce.h"

namespace raglan {

struct Attention;
struct Bags;
struct Product;
struct Window;
namespace recurrent {
struct Job;
}

}  // namespace raglan

namespace raglan::gpu {

[[gnu::weak]] void with_launch(const Context& context, const Gate& gate,
                               const std::function<void(Launch*)>& enqueue);
[[gnu::weak]] std::shared_ptr<const std::int32_t> kept_offsets(const Context& context, const LodLevel& level);

[[gnu::weak]] void copy_elements(const Context& context, const Tensor& from, const Tensor& to);
[[gnu::weak]] void fill_elements(const Context& context, std::uint64_t bits, const Tensor& to);
[[gnu::weak]] void map_elements(const Context& context, decltype(ElementwiseKernel::gpu) kernel,
                                const LoopNest& nest, const Constants& constants, const Gate& gate);

[[gnu::weak]] Gate forbid(const Context& context, const Tensor& contiguous, const Forbidden& check);
[[gnu::weak]] void clip_by_norm(const Context& context, const Tensor& x, double max_norm, const Tensor& out);

[[gnu::weak]] void gather_sequence_ends(const Context& context, const Tensor& x, End end,
                                        std::uint64_t filler, const Tensor& out);
[[gnu::weak]] void reorder(const Context& context, const Tensor& x, const RankTable& table,
                           const Tensor& out);
[[gnu::weak]] void move_steps(const Context& context, const RankTable& table, const Lod& batch_lod,
                              Rows batch, const TensorList& steps, StepMove move);
/// For each row of runs that lie end to end as `bounds` say, writes its number where they lie at `starts`.
[[gnu::weak]] void locate_runs(const Context& context, std::span<const std::int32_t> bounds,
                               std::span<const std::int32_t> starts, std::span<std::int32_t> places);
[[gnu::weak]] void spread_rows(const Context& context, Spread spread, Rows x, const LodLevel& sequences,
                               Rows out, std::uint64_t filler);

[[gnu::weak]] void reduce_segments(const Context& context, const SegmentReduce& job);
[[gnu::weak]] void reduce_bags(const Context& context, const Bags& bags, const Gate& gate);
[[gnu::weak]] void weigh_rows(const Context& context, Weighing weighing, Rows x, const LodLevel& sequences,
                              Rows out);

[[gnu::weak]] void multiply(const Context& context, const Product& product);
[[gnu::weak]] void row_conv(const Context& context, Rows x, const Window& window, Rows filter, Rows out);
[[gnu::weak]] void attend(const Context& context, const Attention& job);
[[gnu::weak]] void recur(const Context& context, const recurrent::Job& job);

[[gnu::weak]] void draw(const Context& context, Distribution distribution, std::uint64_t seed, double scale,
                        init::StoredRange range, const Tensor& out);
[[gnu::weak]] void draw_until_accepted(const Context& context, const init::Proposal& proposal,
                                       std::uint64_t seed, init::StoredRange range, const Tensor& out);

}  // namespace raglan::gpu
