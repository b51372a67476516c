#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op ctc_align{
    .name = "ctc_align",
    .summary = "Turns the best id at each frame into the labels of a CTC model.",
    .rule =
        "Within each sequence, each run of equal ids is merged into one, and then the blanks are removed. A "
        "blank therefore separates a double letter. Use `arg_max` to get the ids from the scores. The size "
        "of `out` depends on the ids, so on a GPU the call waits for them.",
    .form = Form::data_dependent,
    .inputs = {column_of_ids("x")},
    .attrs = {{.name = "blank",
               .type = AttrType::integer,
               .default_value = "0",
               .doc = "The id that stands for no label."},
              {.name = "merge_repeated",
               .type = AttrType::boolean,
               .default_value = "true",
               .doc = "Whether each run of equal ids is merged into one."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "counting the labels"},
                 .doc = "The labels."}},
    .traits = {.integers_are_values = true},
    .workloads = {{.batch = sentences(), .width = 1, .vocabulary = 4},
                  {.batch = graph(), .width = 1, .vocabulary = 4}},
    .page = {
        .picture = Picture::collapsed,
        .examples = {{"Two utterances", "ctc_align(sequences([1, 1, 0, 1, 2], [2, 2, 0], dtype=int64))"}},
        .edge_cases = {{"Keeping repeats",
                        "ctc_align(sequences([1, 1, 9], dtype=int32), blank=9, merge_repeated=false)"},
                       {"Only blanks", "ctc_align(sequences([0, 0], [], dtype=int64))"},
                       {"No sequences", "ctc_align(sequences(dtype=int64))"}},
        .paddle = {
            "ctc_greedy_decoder",
            "It takes the scores, and always merges. If nothing is left, it gives one row that holds -1."}}};

}  // namespace raglan::decl
