#include "host/split_lod_tensor.h"

#include "runtime/ops/common/branch_mask.h"

namespace raglan::ops {

SplitLodTensorPlan plan(const SplitLodTensorArgs& args) {
  const Tensor& x = args.x;
  const BranchMask branches(x, args.mask, args.level);
  const std::int64_t entries = branches.entries();
  if (x.lod().empty()) {
    const std::int64_t trues = branches.trues_before(entries);
    return {.out_true = {x.dtype(), with_rows(x.shape(), trues)},
            .out_false = {x.dtype(), with_rows(x.shape(), entries - trues)}};
  }
  // The true entries fill the list from its start, and the false ones from its end. Each entry is written at
  // both places, so that no jump depends on the mask.
  std::vector<std::int64_t> listed(entries);
  std::int64_t trues = 0;
  for (std::int64_t entry = 0; entry < entries; ++entry) {
    listed[trues] = listed[entries - 1 - (entry - trues)] = entry;
    trues += branches.of(entry) ? 1 : 0;
  }
  const auto spec_of = [&](std::int64_t count, std::int64_t first, std::int64_t step) -> TensorSpec {
    const Lod lod = select_entries(
        x.lod(), branches.level(), count,
        [list = listed.data(), first, step](std::int64_t i) { return list[first + i * step]; });
    return {x.dtype(), with_rows(x.shape(), lod.rows()), lod};
  };
  return {.out_true = spec_of(trues, 0, 1), .out_false = spec_of(entries - trues, entries - 1, -1)};
}

void run(const Context& context, const SplitLodTensorArgs& args, const Tensor& out_true,
         const Tensor& out_false) {
  BranchMask(args.x, args.mask, args.level)
      .move<BranchMask::Direction::split>(context, args.x, out_false, out_true);
}

}  // namespace raglan::ops
