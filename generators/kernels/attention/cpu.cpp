// Attention on the CPU, for some queries of one sequence and one tile of its keys. The queries come in
// panels, one to a lane, so the softmax needs no step across lanes.
#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/attention/constants.h"
#include "generators/kernels/attention/math.h"
#include "generators/kernels/gemm/constants.h"
#include "generators/support/kernel.h"
#include "schedules/attention/stages.h"

namespace raglan {

inline gen::Key key_of(Keys keys) { return gen::enum_key("Keys", {"all", "some"}, keys); }

}  // namespace raglan

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;
using Halide::Var;
using namespace attention;

constexpr int keys_per_step = 8;
constexpr int group_size = 4;

class Attend : public KernelGenerator<Attend> {
 public:
  explicit Attend(Keys keys) : is_whole_(keys == Keys::all) {}

  Input<Buffer<std::uint32_t, 3>> q{"q"};  // (lane, term of any head, panel)
  Input<Buffer<std::uint32_t, 3>> k{"k"};  // (term, key head, key)
  Input<Buffer<std::uint32_t, 3>> v{"v"};  // (column, key head, key)
  Input<int> first_head{"first_head"};
  Input<int> heads_per_key{"heads_per_key"};
  Input<int> diagonal{"diagonal"};
  Input<float> scale{"scale"};
  Output<Buffer<void, 3>> out{
      "out"};  // (column, head, query): the result, and for some keys its peak and sum.

  void configure() { out.set_type({UInt(32), UInt(32), UInt(32)}); }

  void generate() {
    weigh_keys();
    sum_values();
    start_at_zero(q, k, v, result());
    q.dim(1).set_stride(panel_lanes);
    apply_schedule(stages_);
  }

 private:
  [[nodiscard]] Halide::OutputImageParam result() const { return Func(out).output_buffers()[0]; }
  [[nodiscard]] Expr queries() const { return result().dim(2).extent(); }
  [[nodiscard]] Expr seen(const Expr& panel, const Expr& lane) const {
    return seen_by(min(panel * panel_lanes + lane, queries() - 1), diagonal, k.dim(2).extent());
  }
  [[nodiscard]] Expr read(const auto& rows, const Expr& column, const Expr& key) const {
    return reinterpret<float>(
        rows(column, inside(rows, 1, (first_head + stages_.head) / heads_per_key), inside(rows, 2, key)));
  }

  /// Over the keys that any query of the panel sees, in whole steps.
  [[nodiscard]] RDom steps(int keys_in_step, const char* name) const {
    RDom r(0, keys_in_step, 0, attention_keys / keys_per_step, name);
    r.where(r.y < (seen(stages_.panel, panel_lanes - 1) + keys_per_step - 1) / keys_per_step);
    return r;
  }

  void weigh_keys() {
    schedules::AttentionStages& s = stages_;
    const auto [lane, key, panel, head] = std::tuple(s.lane, s.key, s.panel, s.head);
    const auto for_each_key = [&](Func stage, const char* name, const auto& value_at) {
      const RDom r = steps(keys_per_step, name);
      stage(lane, key, panel, head) = Halide::undef<float>();
      stage(lane, r.y * keys_per_step + r.x, panel, head) = value_at(r.y * keys_per_step + r.x);
    };
    // A step is joined as a tree, so that no chain holds up the loop.
    const auto reduce = [&](Func total, const Expr& start, const Func& terms, const auto& join) {
      const RDom r = steps(1, "reducing");
      std::vector<Expr> tree;
      tree.reserve(std::size_t{2} * keys_per_step);
      for (int i = 0; i < keys_per_step; ++i) {
        tree.push_back(terms(lane, r.y * keys_per_step + i, panel, head));
      }
      for (std::size_t i = 0; i + 1 < tree.size(); i += 2) tree.push_back(join(tree[i], tree[i + 1]));
      total(lane, panel, head) = start;
      total(lane, panel, head) = join(total(lane, panel, head), tree.back());
    };

    const RDom term(0, k.width(), "term");
    Halide::FuncRef dot = s.dots(lane, key, panel, head);
    dot = 0.0F;
    dot = multiply_add(reinterpret<float>(q(lane, inside(q, 1, head * k.width() + term), panel)),
                       read(k, term, min(key, k.dim(2).max())), dot);
    for_each_key(s.scores, "scoring", [&](const Expr& at) {
      return select(at < seen(panel, lane), s.dots(lane, at, panel, head) * scale, Float(32).min());
    });
    reduce(s.peak, lowest_peak(Float(32)), s.scores, higher);
    for_each_key(s.weights, "mode", [&](const Expr& at) {
      return maths::decay(s.scores(lane, at, panel, head) - s.peak(lane, panel, head));
    });
    reduce(s.sum, 0.0F, s.weights, std::plus());
    s.factor(lane, panel, head) = 1 / divisor_for(s.sum(lane, panel, head));
  }

  /// The queries of a group share each value that is loaded. Only the last few keys need a mask.
  void sum_values() {
    schedules::AttentionStages& s = stages_;
    const auto [column, member, panel, head] = std::tuple(s.column, s.member, s.panel, s.head);
    const Var group("group");
    const Expr first = group * group_size;
    Halide::FuncRef total = s.values(column, member, group, panel, head);
    const auto with_key = [&](const Expr& key) {
      const Expr weight =
          s.weights(first + member, unsafe_promise_clamped(key, 0, attention_keys - 1), panel, head);
      return multiply_add(weight, read(v, column, key), total);
    };
    RDom shared(0, attention_keys, "shared");
    stop_at(shared, shared, seen(panel, first));
    RDom fringe(0, group_size - 1, "fringe");
    stop_at(fringe, fringe, seen(panel, first + group_size - 1) - seen(panel, first));
    const Expr late = seen(panel, first) + fringe;
    total = 0.0F;
    total = with_key(shared);
    total = select(late < seen(panel, first + member), with_key(late), total);

    s.each = RDom(0, group_size, 0, panel_lanes / group_size, 0, q.dim(2).extent(), "each");
    const Expr lane = s.each.y * group_size + s.each.x;
    s.each.where(s.each.z * panel_lanes + s.each.y * group_size < queries());
    s.each.where(s.each.z * panel_lanes + lane < queries());
    const auto word = [](const Expr& value) { return reinterpret<std::uint32_t>(value); };
    const Expr nothing = Halide::undef<std::uint32_t>();
    const auto extra = [&](const Func& stage) {
      return is_whole_ ? nothing : word(stage(lane, s.each.z, head));
    };
    out(column, head, Var()) = {nothing, nothing, nothing};
    out(column, head, inside(result(), 2, s.each.z * panel_lanes + lane)) = {
        word(s.values(column, s.each.x, s.each.y, s.each.z, head) * s.factor(lane, s.each.z, head)),
        extra(s.peak), extra(s.sum)};
    s.out = out;
  }

  bool is_whole_;
  schedules::AttentionStages stages_{.panel_lanes = panel_lanes, .group_size = group_size};
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel attend{.name = "attend", .outputs = {"out", "maxima", "sums"}};
  for (const Keys keys : {Keys::all, Keys::some}) {
    attend.add_as<Attend>({key_of(DType::float32), key_of(keys)}, keys);
  }
  return {attend};
}

}  // namespace raglan::gen
