#pragma once

#include "generators/ops/decoding/tagging.h"

namespace raglan::decl {

inline const Op linear_chain_crf{
    .name = "linear_chain_crf",
    .summary = "Gives the negative log-likelihood of each sequence's tags under a linear-chain CRF.",
    .formula = R"(`out`_{s} = \ln \sum_{p} e^{\text{score}(p)} - \text{score}(`label`))",
    .rule =
        "Here p runs over all the paths of tags through sequence s, which are scored as in `crf_decoding`. "
        "The sums "
        "over time are kept in `float64`, so long sequences and large scores stay accurate. A score of -inf "
        "forbids "
        "a path, and a forbidden `label` gives inf. An empty sequence gives 0.",
    .inputs = {tag_scores,
               tag_transitions,
               {.name = "label",
                .dtypes = id_types,
                .ranks = {1, 2},
                .doc = "A column with the right tag for each row."}},
    .outputs = {{.ranks = {2, 2}, .doc = "The loss of each sequence, in the shape [sequences, 1]."}},
    .gradient = {.rule = "Each element of `x` and `transition` gets g times its expected count under the "
                         "CRF, minus g times its count in `label`. A "
                         "sequence whose loss is inf gets zeros.",
                 .needs = {"x", "transition"},
                 .saves = "the forward variables (log alpha) of each row"},
    .traits = {.reduces = true},
    .sample = [](Sample& s) { sample_tags(s, 1); },
    .workloads = at_widths(sentences(256), {5, 17, 45}),
    .page = {
        .picture = Picture::reduced,
        .rounded = true,
        .examples =
            {{"Two sequences",
              "linear_chain_crf(sequences([[3, 0], [0, 1]], [[0, 0]]), [[0, 0], [0, 0], [0, -2], [-2, 0]], "
              "int64([0, 0, 1]))",
              "The second sequence has two paths with the same score, so its loss is ln 2."}},
        .edge_cases =
            {{"Large scores",
              "linear_chain_crf(sequences([[1000, 1001]]), [[0, 0], [0, 0], [0, 0], [0, 0]], int64([0]))"},
             {"A forbidden label, NaN and an empty sequence",
              "linear_chain_crf(sequences([[-inf, 0]], [[nan, 0]], []), [[0, 0], [0, 0], [0, 0], [0, 0]], "
              "int64([0, 1]))"},
             {"No sequences",
              "linear_chain_crf(float32([], shape=[0, 1], lod=[[0]]), [[0], [0], [0]], int64([]))"}},
        .refusals = {{"No such tag", "linear_chain_crf(sequences([[1]]), [[0], [0], [0]], int64([1]))"}},
        .paddle = {"linear_chain_crf", "It makes its own parameters."}}};

}  // namespace raglan::decl
