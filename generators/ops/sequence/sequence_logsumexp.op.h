#pragma once

#include "generators/interface/schema/inputs.h"
#include "generators/ops/sequence/workloads.h"

namespace raglan::decl {

inline const Op sequence_logsumexp{
    .name = "sequence_logsumexp",
    .summary = "Reduces each sequence to the logarithm of the sum of its exponentials.",
    .formula = R"(`out`_{s} = m + \ln \sum_{r \in s} e^{`x`_{r} - m})",
    .rule =
        "Here r runs over the rows of sequence s, and m is their maximum, so nothing overflows. Each column "
        "is reduced separately.",
    .inputs = {batch_of(floats)},
    .attrs = {{.name = "pad_value",
               .type = AttrType::element,
               .dtype_of = "x",
               .default_value = "0",
               .doc = "The result for an empty sequence. The mathematical result would be -inf."}},
    .outputs = {{.rank_of = "x", .lod = {LodRule::outer_levels}, .doc = "One row for each sequence."}},
    .gradient = {.rule = "Each row gets its sequence's g, times the row's weight in `sequence_softmax`.",
                 .needs = {"x"}},
    .traits = {.reduces = true},
    .workloads = score_workloads(),
    .page = {
        .picture = Picture::reduced,
        .rounded = true,
        .examples = {{"Large scores",
                      "sequence_logsumexp(sequences([0, 0], [1000, 1001], []), pad_value=-inf)"}},
        .edge_cases = {{"Infinities", "sequence_logsumexp(sequences([-inf, -inf], [inf, inf], [-inf, 2]))"},
                       {"NaN", "sequence_logsumexp(sequences([inf, nan], [1]))"},
                       {"No sequences", "sequence_logsumexp(sequences())"}},
        .pytorch = {"torch.logsumexp", "It reduces a dense dimension."},
        .onnx = {"ReduceLogSumExp", "It reduces a dense dimension."}}};

}  // namespace raglan::decl
