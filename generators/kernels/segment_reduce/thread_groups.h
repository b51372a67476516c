// How a GPU reduces ragged rows. No thread takes more than `rows_per_thread` of them, its strand. A team of
// threads either shares one segment, whose rows they take in turn and whose strands the first then joins, or
// takes a short sequence for each member.
#pragma once

#include "generators/kernels/segment_reduce/constants.h"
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
  /// (field, segment): its first row, its end, the row of its result, and the length of its whole sequence.
  /// One more segment can be read.
  Halide::GeneratorInput<Halide::Buffer<int, 2>> segments{"segments"};
  /// The later teams take those of the first `sequences` that are short.
  Halide::GeneratorInput<Halide::Buffer<int, 1>> offsets{"offsets"};
  Halide::GeneratorInput<int> sequences{"sequences"};

 protected:
  using Merge = std::function<Halide::Tuple(const Halide::Tuple&, const Halide::Tuple&)>;

  enum class Whose { everyone, short_sequences };

  /// Defines `strand` as the merge of `term(row)` for each of a member's rows.
  void reduce_strand(Halide::Func strand, const Halide::Tuple& neutral, const Merge& merge,
                     const std::function<Halide::Tuple(const Expr& row)>& term,
                     Whose whose = Whose::everyone) {
    const Share mine = share_of(member, team);
    // Four loads are in flight at once. Those past the end repeat the last row, and are dropped.
    Halide::RDom quartet(0, rows_per_thread / 4, "quartet");
    stop_at(quartet, quartet,
            whose == Whose::everyone ? mine.quartets() : select(mine.together, 0, mine.quartets()));
    const auto step = [&](int index) {
      const Expr number = quartet * 4 + index;
      return index == 0 ? term(mine.row(number))
                        : select(number < mine.rows, term(mine.row(number)), neutral);
    };
    strand(column, member, team) = neutral;
    strand(column, member, team) = merge(values_of(strand(column, member, team)),
                                         merge(merge(step(0), step(1)), merge(step(2), step(3))));
    strands_.push_back(strand);
  }

  /// Joins each team's `strands`, stores `finish(total, length)`, and schedules it all. `tensors` are those
  /// that have columns.
  void store(Halide::Func out, const Halide::Func& strands, const Merge& merge,
             const std::function<Halide::Tuple(const Halide::Tuple& total, const Expr& length)>& finish,
             const std::function<std::vector<Halide::OutputImageParam>()>& tensors) {
    Halide::RDom other(1, group_lanes - 1, "other");
    stop_at(other, other, select(team < segments.height() && member == 0, group_lanes, 1));
    Halide::Func total("total");
    total(column, member, team) = values_of(strands(column, member, team));
    total(column, member, team) =
        merge(values_of(total(column, member, team)), values_of(strands(column, other, team)));

    Halide::RDom each(0, group_lanes, 0, teams(), "each");
    const Share mine = share_of(each.x, each.y);
    each.where(mine.stores);
    const Halide::Tuple result = finish(values_of(total(column, each.x, each.y)), mine.length);
    std::vector<Expr> nothing;
    for (const Expr& part : result.as_vector()) nothing.push_back(Halide::undef(part.type()));
    out(column, Halide::Var()) = Halide::Tuple(nothing);
    out(column, inside(out.output_buffers()[0], 1, mine.target)) = result;

    this->apply_schedule(
        schedules::GroupReduceStages{stages(out, each.x, each.y, tensors()), strands, total});
  }

  /// In place of that: each member writes `value(row, held)` for each of its rows, where `held` is what
  /// `constants` gives for it.
  void write_rows(Halide::Func out, const Halide::Func& constants,
                  const std::function<Expr(const Expr& row, const Halide::Tuple& held)>& value,
                  const std::function<std::vector<Halide::OutputImageParam>()>& tensors) {
    // The last row may be written again, so that no load waits for a test.
    Halide::RDom each(0, 4, 0, rows_per_thread / 4, 0, group_lanes, 0, teams(), "each");
    const Share mine = share_of(each.z, each.w);
    stop_at(each, each.y, mine.quartets());
    const Expr row = mine.row(each.y * 4 + each.x);
    const Expr result = value(row, values_of(constants(column, each.z, each.w)));
    strands_.push_back(constants);
    out(column, Halide::Var()) = Halide::undef(result.type());
    out(column, inside(out.output_buffer(), 1, row)) = result;
    this->apply_schedule(schedules::GroupWriteStages{stages(out, each.z, each.w, tensors()), each.x, each.y});
  }

  struct Share {
    Expr together;  ///< Whether the team shares a segment.
    Expr first_row, rows, stride;
    Expr stores, target, length;

    [[nodiscard]] Expr quartets() const { return (rows + 3) / 4; }
    [[nodiscard]] Expr row(const Expr& number) const { return first_row + min(number, rows - 1) * stride; }
  };

  [[nodiscard]] Share share_of(const Expr& m, const Expr& t) const {
    const Expr together = t < segments.height();
    const auto field = [&](int index) { return segments(index, min(t, segments.height())); };
    const Expr sequence = max(t - segments.height(), 0) * group_lanes + m;
    const Expr readable = min(sequence, offsets.width() - 2);
    const Expr length = offsets(readable + 1) - offsets(readable);
    const Expr is_short = sequence < sequences && length <= rows_per_thread;
    return {.together = together,
            .first_row = select(together, field(0) + m, offsets(readable)),
            .rows = select(together, (field(1) - field(0) - m + group_lanes - 1) / group_lanes, is_short,
                           length, 0),
            .stride = select(together, group_lanes, 1),
            .stores = select(together, m == 0, is_short),
            .target = select(together, field(2), sequence),
            .length = select(together, field(3), length)};
  }

  const Halide::Var column{"column"}, member{"member"}, team{"team"};

 private:
  [[nodiscard]] Expr teams() const { return segments.height() + (sequences - 1) / group_lanes + 1; }

  schedules::GroupStages stages(const Halide::Func& out, const Halide::RVar& each_lane,
                                const Halide::RVar& each_group,
                                const std::vector<Halide::OutputImageParam>& tensors) {
    segments.dim(1).set_stride(4);
    start_at_zero(segments, offsets, out.output_buffers()[0]);
    return {strands_, out, column, member, team, each_lane, each_group, group_lanes, tensors};
  }

  std::vector<Halide::Func> strands_;
};

}  // namespace raglan::gen
