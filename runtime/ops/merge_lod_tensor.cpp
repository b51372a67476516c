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
  // Gives the offsets around each entry in its own branch. The entries must be asked for in order.
  auto bounds_of = [branches, next = std::array{lods[0]->offsets(0).data(), lods[1]->offsets(0).data()}](
                       std::int64_t entry) mutable { return next[branches.of(entry) ? 1 : 0]++; };
  LodLevels levels(LodLevels::of(outer).begin(), LodLevels::of(outer).end());
  levels.push_back(
      std::make_shared<const LodLevel>(branches.entries(), [bounds_of](std::int64_t entry) mutable {
        const std::int64_t* const bounds = bounds_of(entry);
        return bounds[1] - bounds[0];
      }));
  LodBuilder inner(lods[0]->depth() - 1);
  for (std::int64_t entry = 0; lods[0]->depth() > 1 && entry < branches.entries(); ++entry) {
    const std::int64_t* const bounds = bounds_of(entry);
    inner.append(*lods[branches.of(entry) ? 1 : 0], 1, bounds[0], bounds[1]);
  }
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
  const std::int64_t trues = branches.trues_before(branches.entries());
  check_items("true", in_true, trues);
  check_items("false", in_false, branches.entries() - trues);

  const Lod outer = outer_levels(x.lod(), branches.level());
  return {in_true.dtype(), with_rows(in_true.shape(), in_true.shape()[0] + in_false.shape()[0]),
          depth > 0 ? merged_lod(outer, branches, {&in_false.lod(), &in_true.lod()}) : outer};
}

void run(const Context& context, const MergeLodTensorArgs& args, const Tensor& out) {
  BranchMask(args.x, args.mask, args.level)
      .move<BranchMask::Direction::merge>(context, out, args.in_false, args.in_true);
}

}  // namespace raglan::ops
