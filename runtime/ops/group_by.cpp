#include "host/group_by.h"

#include "runtime/core/columns.h"
#include "runtime/dispatch/launch.h"
#include "runtime/kernels/sort/grouping.h"

namespace raglan::ops {
namespace {

std::string describe_bad_element(BadElement bad, std::int32_t groups) {
  return format("keys holds {} at position {}, but groups is {}", bad.value, bad.position, groups);
}

std::shared_ptr<const Grouping> grouping_for(const Context& context, const GroupByArgs& args) {
  if (!args.groups) return std::make_shared<const Grouping>(context, args.keys);
  if (*args.groups > max_extent) {
    refuse(StatusCode::too_large, "groups is {}, expected at most {}", *args.groups, max_extent);
  }
  if (*args.groups - 1 > exact_value(highest_of(args.keys.dtype()))) {
    refuse(StatusCode::invalid_argument,
           "groups is {}, but keys has dtype {}, which cannot hold the last group's key", *args.groups,
           args.keys.dtype());
  }
  return std::make_shared<const Grouping>(
      context, args.keys, RangeCheck::outside("group_by", *args.groups, describe_bad_element));
}

}  // namespace

GroupByPlan plan(const Context& context, const GroupByArgs& args) {
  check_column("keys", args.keys);
  const std::shared_ptr<const Grouping> grouping = grouping_for(context, args);
  const auto write = [grouping, &context](const Tensor& out, const Tensor& group_keys) {
    const DType dtype = group_keys.dtype();
    fill_from_host(context, group_keys, [&](std::byte* keys) {
      for (std::int64_t group = 0; group < group_keys.elements(); ++group) {
        write_element(keys + group * size_of(dtype), dtype, grouping->key(group));
      }
    });
    grouping->write_rows(out);
  };
  return {.out = {DType::int64, Shape({args.keys.shape()[0]}), grouping->lod()},
          .group_keys = {args.keys.dtype(), Shape({grouping->lod().sequences()})},
          .write = write};
}

}  // namespace raglan::ops
