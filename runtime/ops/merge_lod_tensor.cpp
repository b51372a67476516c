#include "host/merge_lod_tensor.h"

#include "runtime/ops/common/branch_mask.h"
#include "runtime/ops/common/joining.h"

namespace raglan::ops {
namespace {

void check_items(const char* branch, const Tensor& tensor, std::int64_t count) {
  if (item_count(tensor) != count) {
    refuse(StatusCode::invalid_shape, "in_{} has {} item{s}, but mask is {} for {}", branch,
           item_count(tensor), branch, count);
  }
}

/// Returns `outer`, followed by the levels of the two branches, interleaved. The false branch comes first in
/// `lods`.
Lod merged_lod(const Lod& outer, const BranchMask& branches, const std::array<const Lod*, 2>& lods) {
  const std::array tops{lods[0]->offsets(0).data(), lods[1]->offsets(0).data()};
  LodBuilder inner(lods[0]->depth() - 1);
  const bool has_inner = lods[0]->depth() > 1;
  std::int64_t trues = 0;
  LodLevels levels(LodLevels::of(outer).begin(), LodLevels::of(outer).end());
  levels.add(offsets_from(branches.entries(), [&](std::int64_t entry) {
    const int branch = static_cast<int>(branches.of(entry));
    const std::int64_t* const bounds = tops[branch] + std::array{entry - trues, trues}[branch];
    trues += branch;
    if (has_inner) inner.append(*lods[branch], 1, bounds[0], bounds[1]);
    return bounds[1] - bounds[0];
  }));
  return std::move(inner).finish(std::move(levels).to_lod());
}

}  // namespace

TensorSpec plan(const MergeLodTensorArgs& args) {
  const auto& [x, mask, in_true, in_false, level] = args;
  const BranchMask branches(x, mask, level);
  if (!same_except_along(0, in_false.shape(), in_true.shape())) {
    refuse(StatusCode::invalid_shape, "in_false has shape {}, whose rows differ from those of in_true, {}",
           in_false.shape(), in_true.shape());
  }
  const int depth = in_true.lod().depth();
  if (in_false.lod().depth() != depth) {
    refuse(StatusCode::invalid_lod, "in_false has {} LoD level{s}, but in_true has {}",
           in_false.lod().depth(), depth);
  }
  const std::int64_t trues = branches.count(true);
  check_items("true", in_true, trues);
  check_items("false", in_false, branches.entries() - trues);

  const Lod outer = outer_levels(x.lod(), branches.level());
  return {in_true.dtype(), with_rows(in_true.shape(), in_true.shape()[0] + in_false.shape()[0]),
          depth > 0 ? merged_lod(outer, branches, {&in_false.lod(), &in_true.lod()}) : outer};
}

void run(const Context& context, const MergeLodTensorArgs& args, const Tensor& out) {
  const BranchMask branches(args.x, args.mask, args.level);
  Runs trues(context, branches.entries());
  Runs falses(context, branches.entries());
  branches.add_runs(out.lod(), trues, falses);
  trues.scatter(Rows::of(args.in_true), Rows::of(out));
  falses.scatter(Rows::of(args.in_false), Rows::of(out));
}

}  // namespace raglan::ops
