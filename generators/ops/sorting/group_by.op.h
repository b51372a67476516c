#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op group_by{
    .name = "group_by",
    .summary = "Turns a column of keys into sequences of row numbers.",
    .rule =
        "Each group is a sequence of `out`, which holds the numbers of the rows that have its key, in their "
        "order. So `gather` with `out` turns any column of the table into a ragged batch. "
        "Without `groups` there is a group for each key that occurs, in rising order. The LoD depends on the "
        "keys, so on a GPU the call waits for them.",
    .form = Form::data_dependent,
    .inputs =
        {{.name = "keys", .dtypes = key_types, .ranks = {1, 2}, .doc = "A column with a key for each row."}},
    .attrs = {{.name = "groups",
               .type = AttrType::integer,
               .minimum = 0,
               .optional = true,
               .doc = "If this is given, there is a group for each key from 0 to `groups - 1`, empty or not. "
                      "Any other key is refused."}},
    .outputs = {{.dtype = DType::int64,
                 .ranks = {1, 1},
                 .lod = {LodRule::other, {"keys"}, "one level, with a sequence for each group"},
                 .doc = "The row numbers."},
                {.name = "group_keys", .dtype_of = "keys", .ranks = {1, 1}, .doc = "The key of each group."}},
    .traits = {.mixes_sequences = true, .integers_are_values = true},
    .workloads = {{.batch = rows(1'000'000), .width = 1, .vocabulary = 50'000},
                  {.batch = rows(1'000'000), .width = 1, .vocabulary = 2'000'000'000}},
    .page = {
        .examples = {{"The events of each user", "group_by(int64([70, 30, 70, 50, 30]))"},
                     {"A group for every key", "group_by(int32([2, 0, 2]), groups=4)"}},
        .edge_cases = {{"Negative keys", "group_by(int64([1, -1, 1]))"}, {"Empty", "group_by(int64([]))"}},
        .refusals = {{"A key outside the groups", "group_by(int64([0, 2]), groups=2)"}},
        .pytorch = {"torch.unique", "It gives each row's group, and not each group's rows."},
        .onnx = {"Unique", "It gives each row's group, and not each group's rows."}}};

}  // namespace raglan::decl
