#include "runtime/gradients/common/sequences.h"

#include <cmath>

#include "kernels/spread_rows.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/row_moves/sequence_map.h"
#include "runtime/ops/common/along_axis.h"

namespace raglan::gradients {

Tensor sequence_of_each_row(const Context& context, const LodLevel& level) {
  const Tensor numbers = arange(context, level.entries());
  Tensor out = allocated(context, {DType::int32, Shape({level.offsets.back()})});
  map_sequences(context, SequenceMap::repeated, Rows::of(numbers), level, Rows::of(out));
  return out;
}

Sequences::Sequences(const Context& context, const Tensor& like)
    : Sequences(context, like.lod(), row_width(like.shape())) {}

Sequences Sequences::along(const Context& context, const Tensor& like, std::int64_t axis) {
  const ops::AlongAxis along(like, axis);
  return {context, uniform_lod(along.outer, along.size), along.inner};
}

Tensor Sequences::as_rows(const Tensor& x) const {
  return with_shape(context_, x, {lod_.rows(), width_}, lod_);
}

Tensor Sequences::per_sequence(const Tensor& values) const {
  return with_shape(context_, values, {lod_.sequences(), width_});
}

Tensor Sequences::pooled(const Tensor& x, PoolType type) const {
  return with_lod(*sequence_pool(as_rows(x), type, {}, context_));
}

Tensor Sequences::dot(const Tensor& a, const Tensor& b) const {
  return pooled(*elementwise_mul(as_rows(a), as_rows(b), {}, context_), PoolType::sum);
}

Tensor Sequences::divided(const Tensor& values, const std::function<double(double)>& divisor) const {
  const LodLevel& level = last_level(lod_);
  const Tensor divisors = allocated(context_, {values.dtype(), Shape({level.entries(), 1})});
  const auto write = [&](auto* numbers) {
    for (std::int64_t s = 0; s < level.entries(); ++s) {
      numbers[s] = divisor(static_cast<double>(level.length(s)));
    }
  };
  fill_from_host(context_, divisors, [&](std::byte* bytes) {
    values.dtype() == DType::float32 ? write(reinterpret_cast<float*>(bytes))
                                     : write(reinterpret_cast<double*>(bytes));
  });
  return *elementwise_div(per_sequence(values), divisors, {}, context_);
}

Tensor Sequences::spread(Spread formula, const Operands& operands) const {
  Tensor out = allocated(
      context_, {operands.x.value_or(operands.b.value_or(Tensor())).dtype(), Shape({lod_.rows(), width_})});
  const Rows all = Rows::of(out);
  // The kernel takes all four buffers, so the result stands in for those that it does not read.
  const auto or_out = [&](const std::optional<Tensor>& given, bool is_per_sequence) {
    return given ? contiguous(context_, is_per_sequence ? per_sequence(*given) : as_rows(*given)) : out;
  };
  const std::array tensors{or_out(operands.x, false), or_out(operands.g, false), or_out(operands.a, true),
                           or_out(operands.b, true)};
  const Tensor sequences = sequence_of_each_row(context_, last_level(lod_));
  const auto kernel = kernels::spread_rows(all.dtype, formula);
  for_each_task(context_, all, grain_of(kernel.task_bytes(), 3 * all.row_bytes()),
                [&](std::int64_t begin, std::int64_t end, int /*worker*/) {
                  run_kernel(
                      context_, kernel,
                      {.x = Rows::of(tensors[0]).slice(begin, end).buffer(),
                       .g = Rows::of(tensors[1]).slice(begin, end).buffer(),
                       .a = Rows::of(tensors[2]).buffer(),
                       .b = Rows::of(tensors[3]).buffer(),
                       .sequences = Buffer(subrange(elements_of<const std::int32_t>(sequences), begin, end)),
                       .first_row = static_cast<int>(begin),
                       .out = all.slice(begin, end).buffer()});
                });
  return out;
}

Tensor Sequences::to_end(const Tensor& g, bool is_last) const {
  const LodLevel& level = last_level(lod_);
  std::vector<std::int32_t> sources(lod_.rows(), -1);
  for (std::int32_t s = 0; s < level.entries(); ++s) {
    if (level.length(s) > 0) sources[is_last ? level.offsets[s + 1] - 1 : level.offsets[s]] = s;
  }
  return rows_at(context_, per_sequence(g), on_device(context_, sources));
}

Tensor Sequences::unpooled(const Tensor& g, PoolType type, const Tensor& x) const {
  if (type == PoolType::first || type == PoolType::last) return to_end(g, type == PoolType::last);
  if (type == PoolType::max || type == PoolType::min) {
    const Tensor scores = type == PoolType::max ? x : *scale(x, {.scale = -1}, context_);
    const Tensor rows = sequence_pool_with_max_index(as_rows(scores), PoolType::max, {}, context_)->max_index;
    return spread(Spread::chosen, {.a = rows, .b = g});
  }
  const Tensor shares =
      type == PoolType::sum
          ? contiguous(context_, per_sequence(g))
          : divided(g, [&](double length) { return type == PoolType::sqrt ? std::sqrt(length) : length; });
  Tensor out = allocated(context_, {g.dtype(), Shape({lod_.rows(), width_})});
  map_sequences(context_, SequenceMap::repeated, Rows::of(shares), last_level(lod_), Rows::of(out));
  return out;
}

}  // namespace raglan::gradients
