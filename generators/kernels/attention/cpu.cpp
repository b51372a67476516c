// Attention on the CPU, for some queries of one sequence and one tile of its keys. The queries are packed in
// panels with one query in each vector lane, so the softmax needs no reduction across lanes.
#include "generators/compiler/passes/multiply_add.h"
#include "generators/kernels/attention/constants.h"
#include "generators/kernels/attention/math.h"
#include "generators/kernels/gemm/panel_constants.h"
#include "generators/support/kernel.h"
#include "schedules/attention/stages.h"

namespace raglan {
inline namespace {  // `Kernel::add` finds `key_of` in the namespace of the enum.

gen::Key key_of(Keys keys) { return gen::enum_key("Keys", {"all", "some", "biased"}, keys); }

}  // namespace
}  // namespace raglan

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;
using Halide::Var;
using namespace attention;

constexpr int keys_per_step = 8;

class Attend : public KernelGenerator<Attend> {
 public:
  explicit Attend(Keys keys) : is_whole_(keys == Keys::all), has_window_or_bias_(keys == Keys::biased) {}

  Input<Buffer<std::uint32_t, 3>> q{"q"};  // (lane, feature of any head, panel)
  Input<Buffer<std::uint32_t, 3>> k{"k"};  // (feature, key head, key)
  Input<Buffer<std::uint32_t, 3>> v{"v"};  // (column, key head, key)
  Input<int> first_head{"first_head"};
  Input<int> heads_per_key{"heads_per_key"};
  Input<int> earliest{"earliest"};
  Input<int> latest{"latest"};
  // (column, head). Query i and key j get column `bias_column + i - j`, or the nearest one.
  Input<Buffer<float, 2>> bias{"bias"};
  Input<int> bias_column{"bias_column"};
  Input<float> scale{"scale"};
  // (column, head, query): the result. Except with `Keys::all`, each row's maximum and sum are stored too.
  Output<Buffer<void, 3>> out{"out"};

  void configure() { out.set_type({UInt(32), UInt(32), UInt(32)}); }

  void generate() {
    // With more registers, more queries share each load of a value. That does not change the order of a sum.
    stages_.group_size = get_target().arch == Target::ARM || natural_vector_size<float>() == 16 ? 8 : 4;
    compute_weights();
    sum_values();
    start_at_zero(q, k, v, bias, result());
    q.dim(1).set_stride(panel_lanes);
    apply_schedule(stages_);
  }

 private:
  [[nodiscard]] Halide::OutputImageParam result() const { return Func(out).output_buffers()[0]; }
  [[nodiscard]] Expr queries() const { return result().dim(2).extent(); }
  [[nodiscard]] KeyRange visible(const Expr& panel, const Expr& lane) const {
    KeyRange range = visible_keys(panel * panel_lanes + lane, earliest, latest, k.dim(2).extent());
    if (!has_window_or_bias_) range.begin = 0;
    return range;
  }
  [[nodiscard]] Expr read(const auto& rows, const Expr& column, const Expr& key) const {
    return reinterpret<float>(
        rows(column, inside(rows, 1, (first_head + stages_.head) / heads_per_key), inside(rows, 2, key)));
  }

  /// Returns a domain over the keys that are visible to any query of the panel, rounded out to whole steps.
  [[nodiscard]] RDom steps(int keys_in_step, const char* name) const {
    RDom r(0, keys_in_step, 0, attention_keys / keys_per_step, name);
    if (has_window_or_bias_) r.where(r.y >= visible(stages_.panel, 0).begin / keys_per_step);
    r.where(r.y < (visible(stages_.panel, panel_lanes - 1).end + keys_per_step - 1) / keys_per_step);
    return r;
  }

  void compute_weights() {
    schedules::AttentionStages& s = stages_;
    const auto [lane, key, panel, head] = std::tuple(s.lane, s.key, s.panel, s.head);
    const auto for_each_key = [&](Func stage, const char* name, const auto& value_at) {
      const RDom r = steps(keys_per_step, name);
      stage(lane, key, panel, head) = Halide::undef<float>();
      stage(lane, r.y * keys_per_step + r.x, panel, head) = value_at(r.y * keys_per_step + r.x);
    };
    // The keys of one step are reduced as a tree, so that no long dependency chain stalls the loop.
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

    const RDom feature(0, k.width(), "feature");
    Halide::FuncRef dot = s.dots(lane, key, panel, head);
    dot = 0.0F;
    dot = multiply_add(reinterpret<float>(q(lane, inside(q, 1, head * k.width() + feature), panel)),
                       read(k, feature, min(key, k.dim(2).max())), dot);
    for_each_key(s.scores, "scoring", [&](const Expr& at) {
      const Expr first_column = clamp(bias_column + panel * panel_lanes - at, 0, bias.width() - panel_lanes);
      const Expr added = bias(first_column + lane, inside(bias, 1, first_head + head));
      const Expr score = s.dots(lane, at, panel, head) * scale;
      return select(visible(panel, lane).has(at), has_window_or_bias_ ? score + added : score,
                    Float(32).min());
    });
    reduce(s.row_max, initial_max(Float(32)), s.scores, max_ignoring_nan);
    for_each_key(s.weights, "weighting", [&](const Expr& at) {
      return maths::decay(s.scores(lane, at, panel, head) - s.row_max(lane, panel, head));
    });
    reduce(s.sum, 0.0F, s.weights, std::plus());
    s.factor(lane, panel, head) = 1 / divisor_for(s.sum(lane, panel, head));
  }

  /// The queries of a group share each load of a value. With a causal mask, the last few keys are not visible
  /// to all of them. The schedule unrolls that triangle, so the mask costs nothing. With a window, the same
  /// holds for the first few keys.
  void sum_values() {
    schedules::AttentionStages& s = stages_;
    const auto [column, in_group, panel, head] = std::tuple(s.column, s.in_group, s.panel, s.head);
    const int group_size = s.group_size;
    const Var group("group");
    const Expr first = group * group_size;
    Halide::FuncRef total = s.values(column, in_group, group, panel, head);
    const auto with_key = [&](const Expr& key) {
      const Expr weight =
          s.weights(first + in_group, unsafe_promise_clamped(key, 0, attention_keys - 1), panel, head);
      return multiply_add(weight, read(v, column, key), total);
    };
    const Expr first_shared = visible(panel, first + group_size - 1).begin;
    const Expr first_seen = visible(panel, first).begin;
    RDom early(0, group_size - 1, "early");
    stop_at(early, early, clamp(min(first_shared, k.dim(2).extent()) - first_seen, 0, group_size - 1));
    RDom shared(0, attention_keys, "shared");
    stop_at(shared, shared, max(visible(panel, first).end - first_shared, 0));
    RDom masked(0, group_size - 1, "masked");
    const Expr late = latest + panel * panel_lanes + first + 1 + masked;
    masked.where(late >= first_shared && late < k.dim(2).extent());
    total = 0.0F;
    if (has_window_or_bias_) {
      total = select(visible(panel, first + in_group).has(first_seen + early), with_key(first_seen + early),
                     total);
    }
    total = with_key(first_shared + shared);
    total = select(masked < in_group, with_key(late), total);

    s.each = RDom(0, group_size, 0, panel_lanes / group_size, 0, q.dim(2).extent(), "each");
    const Expr lane = s.each.y * group_size + s.each.x;
    s.each.where(s.each.z * panel_lanes + s.each.y * group_size < queries());
    s.each.where(s.each.z * panel_lanes + lane < queries());
    const auto word = [](const Expr& value) { return reinterpret<std::uint32_t>(value); };
    const Expr unwritten = Halide::undef<std::uint32_t>();
    const auto extra = [&](const Func& stage) {
      return is_whole_ ? unwritten : word(stage(lane, s.each.z, head));
    };
    out(column, head, Var()) = {unwritten, unwritten, unwritten};
    out(column, head, inside(result(), 2, s.each.z * panel_lanes + lane)) = {
        word(s.values(column, s.each.x, s.each.y, s.each.z, head) * s.factor(lane, s.each.z, head)),
        extra(s.row_max), extra(s.sum)};
    s.out = out;
  }

  bool is_whole_, has_window_or_bias_;
  schedules::AttentionStages stages_{.panel_lanes = panel_lanes, .max_keys = attention_keys};
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel attend{.name = "attend", .outputs = {"out", "maxima", "sums"}};
  for (const Keys keys : {Keys::all, Keys::some, Keys::biased}) {
    attend.add_as<Attend>({key_of(DType::float32), key_of(keys)}, keys);
  }
  return {attend};
}

}  // namespace raglan::gen
