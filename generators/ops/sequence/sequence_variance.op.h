#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_variance{
    .name = "sequence_variance",
    .summary = "Reduces each sequence to its variance.",
    .formula = R"(`out`_{s} = \frac{1}{n - `ddof`} \cdot \sum_{r \in s} (`x`_{r} - m)^{2})",
    .rule =
        "Here r runs over the n rows of sequence s, and m is their mean. Each column is reduced separately, "
        "in `float64`. The result stays accurate when the mean is far larger than the spread.",
    .inputs = {batch_of(floats)},
    .attrs = {{.name = "ddof",
               .type = AttrType::integer,
               .minimum = 0,
               .default_value = "0",
               .doc = "What is subtracted from n. 1 gives the unbiased estimate from a sample."},
              {.name = "pad_value",
               .type = AttrType::element,
               .dtype_of = "x",
               .default_value = "0",
               .doc = "The result for a sequence of at most `ddof` rows."}},
    .outputs = {{.rank_of = "x", .lod = {LodRule::outer_levels}, .doc = "One row for each sequence."}},
    .gradient = {.rule =
                     "Each row gets 2 g (x - m) / (n - ddof). A sequence of at most `ddof` rows gets zeros.",
                 .needs = {"x"}},
    .traits = {.reduces = true},
    .workloads =
        at_widths(sentences(), {1, 3, 64}) + at_widths(graph(), {1}) + at_widths(rows(1'000'000), {1}),
    .page = {.picture = Picture::reduced,
             .examples = {{"Of a population", "sequence_variance(sequences([1, 3], [], [5]))"},
                          {"From a sample",
                           "sequence_variance(sequences([1, 3], [], [5]), ddof=1, pad_value=nan)"}},
             .edge_cases = {{"A large mean", "sequence_variance(sequences([16000001, 16000003]))"},
                            {"Infinity", "sequence_variance(sequences([1, inf], [4]))"},
                            {"No sequences", "sequence_variance(sequences())"}},
             .pytorch = {"torch.var",
                         "It reduces a dense dimension. Unless told otherwise, it subtracts 1 from n."}}};

}  // namespace raglan::decl
