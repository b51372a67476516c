// How a GPU reduces ragged rows. Threads work in groups of `group_lanes`, and no thread takes more than
// `rows_per_thread` rows. For a long segment, the lanes of a group reduce interleaved rows, and lane 0 then
// merges their results. Short sequences get one lane each.
#pragma once

#include "generators/kernels/segment_reduce/gpu_constants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/segment_reduce/stages.h"

namespace raglan {

inline gen::Key key_of(GroupInput input) { return gen::enum_key("GroupInput", {"rows", "blocks"}, input); }

}  // namespace raglan

namespace raglan::gen {

template <class Self>
class GroupKernel : public KernelGenerator<Self> {
 public:
  /// (field, segment). The fields are the segment's first row, its end, the row of its result, and the length
  /// of its whole sequence. The buffer must be readable for one more segment than it has.
  Halide::GeneratorInput<Halide::Buffer<int, 2>> segments{"segments"};
  /// Each segment gets one thread group. Later groups take one short sequence for each lane, from the first
  /// `sequences`.
  Halide::GeneratorInput<Halide::Buffer<int, 1>> offsets{"offsets"};
  Halide::GeneratorInput<int> sequences{"sequences"};

 protected:
  using Merge = std::function<Halide::Tuple(const Halide::Tuple&, const Halide::Tuple&)>;

  enum class Threads { all, short_sequences };

  /// Defines `partial` as the merge of `term(row)` over each thread's own rows.
  void reduce_own_rows(Halide::Func partial, const Halide::Tuple& neutral, const Merge& merge,
                       const std::function<Halide::Tuple(const Expr& row)>& term,
                       Threads threads = Threads::all) {
    const ThreadWork work = work_of(lane, group);
    // Four loads are in flight at once. Loads past the end repeat the last row, and their values are dropped.
    Halide::RDom quad(0, rows_per_thread / 4, "quad");
    stop_at(quad, quad,
            threads == Threads::all ? work.quads() : select(work.is_cooperative, 0, work.quads()));
    const auto step = [&](int index) {
      const Expr number = quad * 4 + index;
      return index == 0 ? term(work.row(number))
                        : select(number < work.rows, term(work.row(number)), neutral);
    };
    partial(column, lane, group) = neutral;
    partial(column, lane, group) = merge(values_of(partial(column, lane, group)),
                                         merge(merge(step(0), step(1)), merge(step(2), step(3))));
    partials_.push_back(partial);
  }

  /// Merges each group's `partials`, stores `finish(total, length)`, and applies the schedule. `tensors`
  /// returns the buffers that have a column dimension.
  void store(Halide::Func out, const Halide::Func& partials, const Merge& merge,
             const std::function<Halide::Tuple(const Halide::Tuple& total, const Expr& length)>& finish,
             const std::function<std::vector<Halide::OutputImageParam>()>& tensors) {
    Halide::RDom other(1, group_lanes - 1, "other");
    stop_at(other, other, select(group < segments.height() && lane == 0, group_lanes, 1));
    Halide::Func total("total");
    total(column, lane, group) = values_of(partials(column, lane, group));
    total(column, lane, group) =
        merge(values_of(total(column, lane, group)), values_of(partials(column, other, group)));

    Halide::RDom each(0, group_lanes, 0, groups(), "each");
    const ThreadWork work = work_of(each.x, each.y);
    each.where(work.stores);
    const Halide::Tuple result = finish(values_of(total(column, each.x, each.y)), work.length);
    std::vector<Expr> nothing;
    for (const Expr& part : result.as_vector()) nothing.push_back(Halide::undef(part.type()));
    out(column, Halide::Var()) = Halide::Tuple(nothing);
    out(column, inside(out.output_buffers()[0], 1, work.target)) = result;

    this->apply_schedule(
        schedules::GroupReduceStages{stages(out, each.x, each.y, tensors()), partials, total});
  }

  /// An alternative to `store`, in which each thread writes `value(row, constants_of_row)` for each of its
  /// rows. The second argument is that thread's element of `constants`.
  void write_rows(Halide::Func out, const Halide::Func& constants,
                  const std::function<Expr(const Expr& row, const Halide::Tuple& constants_of_row)>& value,
                  const std::function<std::vector<Halide::OutputImageParam>()>& tensors) {
    // The last row may be written more than once, so that no load waits for a bounds test.
    const Halide::Var in_quad("in_quad");
    const Halide::Var quad("quad");
    Halide::Func values("values");
    values(column, in_quad, quad, lane, group) =
        value(work_of(lane, group).row(quad * 4 + in_quad), values_of(constants(column, lane, group)));
    partials_.push_back(constants);

    Halide::RDom each(0, 4, 0, rows_per_thread / 4, 0, group_lanes, 0, groups(), "each");
    const ThreadWork work = work_of(each.z, each.w);
    stop_at(each, each.y, work.quads());
    out(column, Halide::Var()) = Halide::undef(values.type());
    out(column, inside(out.output_buffer(), 1, work.row(each.y * 4 + each.x))) =
        values(column, each.x, each.y, each.z, each.w);
    this->apply_schedule(
        schedules::GroupWriteStages{stages(out, each.z, each.w, tensors()), values, each.x, each.y});
  }

  struct ThreadWork {
    Expr is_cooperative;  ///< Whether the group's lanes share one segment.
    Expr first_row, rows, stride;
    Expr stores, target, length;

    [[nodiscard]] Expr quads() const { return (rows + 3) / 4; }
    [[nodiscard]] Expr row(const Expr& number) const { return first_row + min(number, rows - 1) * stride; }
  };

  [[nodiscard]] ThreadWork work_of(const Expr& lane_index, const Expr& group_index) const {
    const Expr is_cooperative = group_index < segments.height();
    const auto field = [&](int index) { return segments(index, min(group_index, segments.height())); };
    const Expr sequence = max(group_index - segments.height(), 0) * group_lanes + lane_index;
    const Expr readable = min(sequence, offsets.width() - 2);
    const Expr length = offsets(readable + 1) - offsets(readable);
    const Expr is_short = sequence < sequences && length <= rows_per_thread;
    return {.is_cooperative = is_cooperative,
            .first_row = select(is_cooperative, field(0) + lane_index, offsets(readable)),
            .rows = select(is_cooperative, (field(1) - field(0) - lane_index + group_lanes - 1) / group_lanes,
                           is_short, length, 0),
            .stride = select(is_cooperative, group_lanes, 1),
            .stores = select(is_cooperative, lane_index == 0, is_short),
            .target = select(is_cooperative, field(2), sequence),
            .length = select(is_cooperative, field(3), length)};
  }

  const Halide::Var column{"column"}, lane{"lane"}, group{"group"};

 private:
  [[nodiscard]] Expr groups() const { return segments.height() + (sequences - 1) / group_lanes + 1; }

  schedules::GroupStages stages(const Halide::Func& out, const Halide::RVar& each_lane,
                                const Halide::RVar& each_group,
                                const std::vector<Halide::OutputImageParam>& tensors) {
    segments.dim(1).set_stride(4);
    start_at_zero(segments, offsets, out.output_buffers()[0]);
    return {partials_, out, column, lane, group, each_lane, each_group, group_lanes, tensors};
  }

  std::vector<Halide::Func> partials_;
};

}  // namespace raglan::gen
