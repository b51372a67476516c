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

  LodBuilder inner(depth);
  std::array<std::int64_t, 2> taken{};
  for (std::int64_t entry = 0; depth > 0 && entry < branches.entries(); ++entry) {
    const bool branch = branches.of(entry);
    const std::int64_t item = taken[branch ? 1 : 0]++;
    inner.append((branch ? in_true : in_false).lod(), 0, item, item + 1);
  }
  return {in_true.dtype(), with_rows(in_true.shape(), in_true.shape()[0] + in_false.shape()[0]),
          std::move(inner).finish(outer_levels(x.lod(), branches.level()))};
}

void run(const Context& context, const MergeLodTensorArgs& args, const Tensor& out) {
  const BranchMask branches(args.x, args.mask, args.level);
  Runs trues(context, branches.entries());
  Runs falses(context, branches.entries());
  branches.add_runs(true, out.lod(), trues);
  branches.add_runs(false, out.lod(), falses);
  trues.scatter(Rows::of(args.in_true), Rows::of(out));
  falses.scatter(Rows::of(args.in_false), Rows::of(out));
}

}  // namespace raglan::ops
