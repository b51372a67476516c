#pragma once

#include "generators/interface/schema/op.h"
#include "generators/ops/dense/workloads.h"

namespace raglan::decl {

/// Each takes as many entries as the axis has.
inline Workloads gather_workloads() {
  Workloads workloads = along_middle_axis("x");
  for (Workload& workload : workloads) {
    workload.vocabulary = workload.shapes.at("x")[1];
    workload.shapes["index"] = {workload.vocabulary};
  }
  return workloads;
}

inline const Op gather{
    .name = "gather",
    .summary = "Takes entries along one dimension.",
    .rule =
        "Entry i of `out` along `axis` is the entry of `x` that `index` holds at i. An index that is "
        "negative or too large is refused.",
    .inputs = {{.name = "x", .ranks = {.min = 1}, .doc = "The tensor to take from."},
               {.name = "index",
                .dtypes = id_types,
                .ranks = {1, 1},
                .doc = "The indices of the entries to take. They may come in any order, and may repeat."}},
    .attrs = {{.name = "axis",
               .type = AttrType::integer,
               .default_value = "0",
               .doc = "The dimension. A negative one counts from the end."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::other,
                         .text = "that of `index` along dimension 0, and otherwise that of `x`"},
                 .doc = "The entries. Its size along `axis` is the size of `index`."}},
    .gradient = {.rule = "Each entry gets the sum of the gradients of its copies."},
    .sample =
        [](Sample& s) {
          s.fixed("x",
                  s.number("axis") == 0 ? Integers{s.table_rows, s.width} : Integers{s.width, s.table_rows});
          s.indices("index", s.table_rows);
        },
    .workloads = gather_workloads(),
    .page = {.picture = Picture::moved,
             .examples = {{"The neighbours of each node",
                           "gather([[1, 2], [3, 4], [5, 6]], sequences([1, 2], [0], [], dtype=int64))"},
                          {"Columns", "gather([[1, 2, 3], [4, 5, 6]], int32([2, 0]), axis=1)"}},
             .edge_cases = {{"NaN", "gather([1, nan], int64([1, 1]))"},
                            {"No entries", "gather([[1, 2]], int64([]))"}},
             .refusals = {{"A negative entry", "gather([1, 2], int64([0, -1]))"},
                          {"The last axis, where it would cross sequences",
                           "gather(sequences([3, 4], [6, 8]), int64([0]), axis=-1)"}},
             .paddle = {"gather", "It takes only rows."},
             .mxnet = {"take", "It clips an entry that is out of range."},
             .pytorch = {"torch.index_select"},
             .onnx = {"Gather", "A negative entry counts from the end."}}};

}  // namespace raglan::decl
