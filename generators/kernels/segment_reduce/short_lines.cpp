// Reduces a `float32` tensor along a last axis of at most `window_rows` elements, with a line in each vector
// lane. The bits are those that `ReduceColumn` gives for sequences of that length.
#include "generators/compiler/passes/aliases.h"
#include "generators/kernels/segment_reduce/constants.h"
#include "generators/kernels/segment_reduce/reducer.h"
#include "schedules/segment_reduce/stages.h"

namespace raglan::gen {
namespace {

class ReduceShortLines : public KernelGenerator<ReduceShortLines> {
 public:
  explicit ReduceShortLines(Reduction reduction) : reducer_(reduction) {}

  Input<Buffer<void, 2>> x{"x"};  // (position, line)
  Input<int> divisor{"divisor"};
  Output<Buffer<void, 1>> out{"out"};  // For `max_with_index` this is the position, as `int64`.

  void configure() {
    x.set_type(word_type(dtype));
    out.set_type(word_type(reducer_.has_index() ? DType::int64 : dtype));
  }

  void generate() {
    const Tuple result = reducer_.finish(merged(0, window_rows), dtype, x.width(), divisor, 0);
    out(line_) = cast(out.type(), result[reducer_.has_index() ? 1 : 0]);
    start_at_zero(x, out);
    apply_schedule(schedules::ShortLineStages{out, line_});
  }

 private:
  static constexpr DType dtype = DType::float32;

  [[nodiscard]] Tuple merged(int first, int count) const {
    if (count > 1) return reducer_.extend(merged(first, count / 2), merged(first + count / 2, count / 2));
    const Expr value = decode(dtype, x(min(first, x.width() - 1), line_));
    return reducer_.state(branch(first < x.width(), value, reducer_.neutral(value.type())), first);
  }

  Reducer reducer_;
  Var line_{"line"};
};

}  // namespace

std::vector<Kernel> kernels() {
  Kernel lines{"reduce_short_lines"};
  for (const Reduction reduction :
       {Reduction::sum, Reduction::max, Reduction::min, Reduction::max_with_index}) {
    lines.add<ReduceShortLines>(reduction);
  }
  return {lines};
}

}  // namespace raglan::gen
