#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_cumsum{
    .name = "sequence_cumsum",
    .summary = "Gives the running sums of each sequence.",
    .formula = R"(`out`_{i} = \sum_{r \le i} `x`_{r})",
    .rule =
        "Here r runs over the rows of the sequence that has row i. Each column is summed separately. Floats "
        "are summed in `float64` and rounded once, and integers wrap.",
    .inputs = {batch_of(numbers)},
    .attrs = {{.name = "exclusive",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "Whether a row's sum leaves that row out."},
              {.name = "reverse",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "Whether the sums start at the end of the sequence."}},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .doc = "The sum at each row."}},
    .gradient = {.rule = "`x` gets the running sums of g, taken from the other end."},
    .traits = {.reduces = true},
    .workloads =
        at_widths(sentences(), {1, 3, 64}) + at_widths(graph(), {1}) + at_widths(rows(1'000'000), {1}),
    .page = {.picture = Picture::mapped,
             .examples = {{"Running totals", "sequence_cumsum(sequences([1, 2, 3], [], [4, 5]))"},
                          {"What is still to come",
                           "sequence_cumsum(sequences([1, 2, 3], [4, 5]), exclusive=true, reverse=true)"}},
             .edge_cases = {{"NaN", "sequence_cumsum(sequences([1, nan, 3], [4]))"},
                            {"Overflow", "sequence_cumsum(sequences([2147483647, 1], dtype=int32))"},
                            {"No sequences", "sequence_cumsum(sequences())"}},
             .paddle = {"cumsum", "It works along a dense dimension."},
             .pytorch = {"torch.cumsum", "It works along a dense dimension."},
             .onnx = {"CumSum", "It works along a dense dimension."}}};

}  // namespace raglan::decl
