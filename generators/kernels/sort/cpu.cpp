// The vectorized parts of sorting on the CPU.
#include "generators/interface/schema/dtypes.h"
#include "generators/kernels/sort/constants.h"
#include "generators/support/kernel.h"
#include "generators/support/storage.h"
#include "schedules/sort/stages.h"

namespace raglan::gen {
namespace {

using Halide::Func;
using Halide::RDom;

/// Sorts each sequence of at most `longest` rows, and writes the positions of its keys in their sorted order.
///
/// A key's rank is the number of keys that come before it, so this is an enumeration sort. It does more
/// comparisons than a sorting network, but needs no shuffles, is stable, and takes no branch that depends on
/// a key. Rows are counted from the start of the first sequence.
class RankKeys : public KernelGenerator<RankKeys> {
 public:
  explicit RankKeys(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 1>> keys{"keys"};
  Input<Buffer<int, 1>> offsets{"offsets"};
  Input<int> longest{"longest"};
  Output<Buffer<int, 1>> order{"order"};

  void configure() { keys.set_type(word_type(dtype_)); }

  void generate() {
    constexpr int most_windows = max_ranked_rows / rank_window;
    const Halide::Type type = compute_type(dtype_);
    const Var lane("lane");
    const Var window("window");
    const Var sequence("sequence");
    const auto first_row = [&](const Expr& s) { return offsets(s) - offsets(0); };
    const auto length = [&](const Expr& s) { return offsets(s + 1) - offsets(s); };
    const auto windows = [&](const Expr& s) {
      return select(length(s) > longest, 0, (length(s) + rank_window - 1) / rank_window);
    };

    // The padding has the highest key, so it ranks after every row. The next sequence overwrites its
    // positions.
    RDom staged(0, most_windows, "staged");
    stop_at(staged, staged, windows(sequence));
    const Expr start = inside(keys, 0, first_row(sequence) + staged * rank_window, rank_window);
    Func padded("padded");
    padded(lane, window, sequence) = Halide::undef(type);
    padded(lane, staged, sequence) = select(lane < length(sequence) - staged * rank_window,
                                            decode(dtype_, keys(start + lane)), type.max());

    // Of two equal keys the earlier row is first. Only within the key's own window does that need a test.
    const Expr key = padded(lane, window, sequence);
    const RDom own(0, rank_window, "own");
    RDom earlier(0, rank_window, 0, most_windows, "earlier");
    stop_at(earlier, earlier.y, window);
    RDom later(0, rank_window, 0, most_windows, "later");
    stop_at(later, later.y, windows(sequence) - window - 1);
    const Expr neighbour = padded(own, window, sequence);
    const Expr later_window = unsafe_promise_clamped(window + 1 + later.y, 0, most_windows - 1);
    Func rank("rank");
    // LLVM regroups a chain of `-=` on comparisons into a tree, but leaves one of `+=` waiting for each step.
    // So the keys that raise a rank are counted downwards, and the count is then negated.
    rank(lane, window, sequence) = cast(type, 0);
    rank(lane, window, sequence) -= cast(type, neighbour < key || (neighbour == key && own < lane));
    rank(lane, window, sequence) -= cast(type, padded(later.x, later_window, sequence) < key);
    rank(lane, window, sequence) = cast(type, window * rank_window) - rank(lane, window, sequence);
    rank(lane, window, sequence) -= cast(type, padded(earlier.x, earlier.y, sequence) > key);

    RDom each(0, rank_window, 0, most_windows, 0, offsets.width() - 1, "each");
    stop_at(each, each.y, windows(each.z));
    order(Var()) = Halide::undef<int>();
    order(inside(order, 0, first_row(each.z) + cast<int>(rank(each.x, each.y, each.z)))) =
        each.y * rank_window + each.x;

    start_at_zero(keys, offsets, order);
    apply_schedule(schedules::RankStages{padded, rank, order, lane, each.x, each.y, each.z});
  }

 private:
  DType dtype_;
};

/// Finds the least of each group of `keys_per_group` keys.
class LeastKeys : public KernelGenerator<LeastKeys> {
 public:
  explicit LeastKeys(DType dtype) : dtype_(dtype) {}

  Input<Buffer<void, 1>> keys{"keys"};
  Output<Buffer<void, 1>> out{"out"};

  void configure() {
    keys.set_type(word_type(dtype_));
    out.set_type(word_type(dtype_));
  }

  void generate() {
    const Var group("group");
    const RDom member(0, keys_per_group, "member");
    Func least("least");
    least(group) = compute_type(dtype_).max();
    least(group) = min(least(group), decode(dtype_, keys(group * keys_per_group + member)));
    out(group) = encode(dtype_, least(group));

    start_at_zero(keys, out);
    apply_schedule(schedules::LeastKeysStages{least, out, group, member.x});
  }

 private:
  DType dtype_;
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel rank{"rank_keys"};
  Kernel least{"least_keys"};
  for (const DType dtype : decl::integers) {
    rank.add<RankKeys>(dtype);
    least.add<LeastKeys>(dtype);
  }
  return {rank, least};
}

}  // namespace raglan::gen
