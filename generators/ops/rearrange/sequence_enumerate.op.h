#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_enumerate{
    .name = "sequence_enumerate",
    .summary = "Lists the window of ids that starts at each row.",
    .formula = "`out`_{t, j} = `x`_{t + j}",
    .rule = "Past the end of its sequence a window holds `pad_value`. These are the n-grams of a text.",
    .inputs = {column_of_ids("x")},
    .attrs = {{.name = "win_size",
               .type = AttrType::integer,
               .minimum = 1,
               .doc = "The number of ids in a window."},
              {.name = "pad_value",
               .type = AttrType::element,
               .dtype_of = "x",
               .default_value = "0",
               .doc = "The id that fills a window past the end of its sequence."}},
    .outputs = {{.ranks = {2, 2}, .lod = {LodRule::kept}, .doc = "One window for each row."}},
    .traits = {.integers_are_values = true},
    .sample = [](Sample& s) { s.set("win_size", s.height + 1); },
    .workloads = with_each("win_size", {2, 5},
                           {{.batch = sentences(), .width = 1, .vocabulary = 1000},
                            {.batch = graph(), .width = 1, .vocabulary = 1000}}),
    .page = {.picture = Picture::moved,
             .examples = {{"Pairs", "sequence_enumerate(sequences([1, 2, 3], [4], dtype=int64), 2)"}},
             .edge_cases = {{"A window longer than its sequence",
                             "sequence_enumerate(sequences([], [7], dtype=int32), 3, pad_value=-1)"},
                            {"No sequences", "sequence_enumerate(sequences(dtype=int64), 2)"}},
             .refusals = {{"Two columns", "sequence_enumerate(sequences([[1, 2]], dtype=int64), 2)"}},
             .paddle = {"sequence_enumerate", "It takes one level."}}};

}  // namespace raglan::decl
