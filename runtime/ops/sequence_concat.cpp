#include "host/sequence_concat.h"

#include <algorithm>
#include <deque>

#include "runtime/kernels/row_moves/short_runs.h"
#include "runtime/ops/common/joining.h"

namespace raglan::ops {
namespace {

void append_in_order(const Context& context, const TensorList& xs, const LodLevel& joined, Rows result) {
  struct Input {
    const std::int64_t* offsets;
    Cursor rows;
  };
  std::vector<Input> inputs;
  for (const Tensor& x : xs) inputs.push_back({x.lod().offsets().data(), Cursor(Rows::of(x))});
  const auto append_from = [&](const auto& each) {
    const auto first_row = [&](std::int64_t s) { return joined.offsets[s]; };
    split_entries(context, result, joined.entries(), first_row, [&](std::int64_t first, std::int64_t last) {
      const auto own = each;  // A local copy cannot alias the output, so it stays in registers.
      const std::int64_t row_bytes = result.row_bytes();
      Cursor to(result.slice(first_row(first), first_row(last)));
      for (std::int64_t s = first; s < last; ++s) {
#pragma GCC unroll 2
        for (const auto& [offsets, rows] : own) {
          Cursor from(rows.next + offsets[s] * row_bytes, rows.end);
          to.append(from, (offsets[s + 1] - offsets[s]) * row_bytes);
        }
      }
    });
  };
  // Two inputs are the usual case, and stay in registers.
  inputs.size() == 2 ? append_from(std::array{inputs[0], inputs[1]}) : append_from(std::span(inputs));
}

void scatter_each_input(const Context& context, const TensorList& xs, const LodLevel& joined, Rows result) {
  const Scratch<std::int64_t> next(ContextInternals::host_of(context), joined.entries());
  std::copy_n(joined.offsets.begin(), joined.entries(), next.data());
  std::deque<Runs> runs;
  for (const Tensor& x : xs) {
    const LodLevel& sequences = last_level(x.lod());
    runs.emplace_back(context, joined.entries(), &sequences);
    for (std::int64_t s = 0; s < joined.entries(); ++s) {
      runs.back().add(next[s], next[s] + sequences.length(s));
      next[s] += sequences.length(s);
    }
    runs.back().prepare();
  }
  for (std::size_t k = 0; k < runs.size(); ++k) runs[k].scatter(Rows::of(xs[k]), result);
}

}  // namespace

TensorSpec plan(const SequenceConcatArgs& args) {
  const TensorList& xs = args.xs;
  const Lod& first = first_of_nonempty(xs).lod();
  const Shape shape = joined_shape(xs, 0);
  check_same_depth(xs);
  std::vector<const std::int64_t*> offsets(xs.size());
  for (std::size_t k = 0; k < xs.size(); ++k) {
    const Lod& lod = xs[k].lod();
    if (lod.sequences() != first.sequences()) {
      refuse(StatusCode::invalid_lod, "xs[{}] has {} sequence{s}, but xs[0] has {}", k, lod.sequences(),
             first.sequences());
    }
    for (int level = 0; level + 1 < lod.depth(); ++level) {
      if (!std::ranges::equal(lod.offsets(level), first.offsets(level))) {
        refuse(StatusCode::invalid_lod,
               "xs[{}] differs from xs[0] in LoD level {}, where only the last may differ", k, level);
      }
    }
    offsets[k] = lod.offsets().data();
  }
  return {xs[0].dtype(), shape, with_lengths(first, [all = std::span(offsets)](std::int64_t s) {
            std::int64_t rows = 0;
            for (const std::int64_t* each : all) rows += each[s + 1] - each[s];
            return rows;
          })};
}

void run(const Context& context, const SequenceConcatArgs& args, const Tensor& out) {
  const LodLevel& joined = last_level(out.lod());
  const Rows result = Rows::of(out);
  if (are_short_runs(context, result, joined.entries())) {
    append_in_order(context, args.xs, joined, result);
  } else {
    scatter_each_input(context, args.xs, joined, result);
  }
}

}  // namespace raglan::ops
