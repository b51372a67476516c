#include "host/split_lod_tensor.h"

#include "runtime/ops/common/sides.h"

namespace raglan::ops {
namespace {

TensorSpec spec_of(bool side, const Tensor& x, const Sides& sides) {
  if (x.lod().empty()) return {x.dtype(), with_rows(x.shape(), sides.count(side))};
  std::vector<std::int64_t> entries(sides.entries());
  std::size_t count = 0;
  for (std::int64_t entry = 0; entry < sides.entries(); ++entry) {
    entries[count] = entry;
    count += sides.of(entry) == side ? 1 : 0;
  }
  const Lod lod = select_entries(x.lod(), sides.level(), std::span(entries).first(count));
  return {x.dtype(), with_rows(x.shape(), lod.rows()), lod};
}

}  // namespace

SplitLodTensorPlan plan(const SplitLodTensorArgs& args) {
  const Sides sides(args.x, args.mask, args.level);
  return {.out_true = spec_of(true, args.x, sides), .out_false = spec_of(false, args.x, sides)};
}

void run(const Context& context, const SplitLodTensorArgs& args, const Tensor& out_true,
         const Tensor& out_false) {
  const Sides sides(args.x, args.mask, args.level);
  Runs trues(context, sides.entries());
  Runs falses(context, sides.entries());
  sides.find(true, args.x.lod(), trues);
  sides.find(false, args.x.lod(), falses);
  trues.gather(Rows::of(args.x), Rows::of(out_true));
  falses.gather(Rows::of(args.x), Rows::of(out_false));
}

}  // namespace raglan::ops
