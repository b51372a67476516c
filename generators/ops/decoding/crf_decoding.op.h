#pragma once

#include "generators/ops/decoding/tagging.h"

namespace raglan::decl {

inline const Op crf_decoding{
    .name = "crf_decoding",
    .summary = "Finds the best path of tags through each sequence, by the Viterbi algorithm.",
    .rule =
        "A path's score is the sum of its tags' scores in `x`, plus the scores in `transition` for its first "
        "tag, each step and its last tag. On a tie the lowest tag wins, both at the last row and at each "
        "step of the backtrace. A score of -inf forbids a path, and NaN counts as -inf. With no tags, `out` "
        "is -1.",
    .inputs = {tag_scores,
               tag_transitions,
               {.name = "label",
                .optional = true,
                .dtypes = id_types,
                .ranks = {1, 2},
                .doc = "A column with a tag for each row. If it is given, `out` is 1 where the path has that "
                       "tag, and otherwise 0."}},
    .outputs = {{.dtype = DType::int64,
                 .ranks = {2, 2},
                 .lod = {LodRule::kept},
                 .doc = "The tag of each row, in the shape [n, 1]."}},
    .sample = [](Sample& s) { sample_tags(s, 0); },
    .workloads = at_widths(sentences(256), {5, 17, 45, 128}) + at_widths(sentences(1), {17}),
    .page = {
        .picture = Picture::mapped,
        .examples = {{"A change of tag is costly",
                      "crf_decoding(sequences([[3, 0], [0, 1], [3, 0]], [[0, 1]]), [[0, 0], [0, 0], [0, -2], "
                      "[-2, 0]])",
                      "The middle row prefers tag 1, but not by enough to pay for two changes."}},
        .edge_cases =
            {{"Against labels",
              "crf_decoding(sequences([[1, 0], [0, 1]]), [[0, 0], [0, 0], [0, 0], [0, 0]], label=int64([0, "
              "0]))"},
             {"A tie, NaN and an empty sequence",
              "crf_decoding(sequences([[1, 1]], [[nan, 1]], []), [[0, 0], [0, 0], [0, 0], [0, 0]])"},
             {"No sequences", "crf_decoding(float32([], shape=[0, 1], lod=[[0]]), [[0], [0], [0]])"}},
        .refusals = {{"No rows for the start and the end",
                      "crf_decoding(sequences([[1, 0]]), [[0, 0], [0, 0]])"},
                     {"No such tag", "crf_decoding(sequences([[1]]), [[0], [0], [0]], label=int64([1]))"}},
        .paddle = {"crf_decoding", "It finds `transition` by the name of a parameter."}}};

}  // namespace raglan::decl
