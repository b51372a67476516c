#include "host/split_lod_tensor.h"

#include "runtime/ops/common/branch_mask.h"

namespace raglan::ops {
namespace {

TensorSpec spec_of(bool branch, const Tensor& x, const BranchMask& branches) {
  if (x.lod().empty()) return {x.dtype(), with_rows(x.shape(), branches.count(branch))};
  std::vector<std::int64_t> entries(branches.entries());
  std::size_t count = 0;
  for (std::int64_t entry = 0; entry < branches.entries(); ++entry) {
    entries[count] = entry;
    count += branches.of(entry) == branch ? 1 : 0;
  }
  const Lod lod = select_entries(x.lod(), branches.level(), std::span(entries).first(count));
  return {x.dtype(), with_rows(x.shape(), lod.rows()), lod};
}

}  // namespace

SplitLodTensorPlan plan(const SplitLodTensorArgs& args) {
  const BranchMask branches(args.x, args.mask, args.level);
  return {.out_true = spec_of(true, args.x, branches), .out_false = spec_of(false, args.x, branches)};
}

void run(const Context& context, const SplitLodTensorArgs& args, const Tensor& out_true,
         const Tensor& out_false) {
  const BranchMask branches(args.x, args.mask, args.level);
  Runs trues(context, branches.entries());
  Runs falses(context, branches.entries());
  branches.add_runs(args.x.lod(), trues, falses);
  trues.gather(Rows::of(args.x), Rows::of(out_true));
  falses.gather(Rows::of(args.x), Rows::of(out_false));
}

}  // namespace raglan::ops
