#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op row_conv{
    .name = "row_conv",
    .summary = "Convolves each channel of a sequence with the rows ahead (a lookahead convolution).",
    .formula = R"(`out`_{t, c} = \sum_{k} `x`_{t + k, c} \cdot `filter`_{k, c})",
    .rule = "Here k runs over the rows of `filter`, for as long as row t + k is in the sequence of t.",
    .inputs =
        {{.name = "x", .dtypes = floats, .ranks = {2, 2}, .needs_lod = true, .doc = "Rows of C channels."},
         {.name = "filter",
          .same_dtype_as = "x",
          .ranks = {2, 2},
          .doc = "A row of C weights for each tap. There must be at least one tap."}},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .doc = "The result."}},
    .gradient = {.rule = "Row t of `x` gets the sum over k of g at row t - k times row k of `filter`, within "
                         "its sequence. Each tap gets the sum of g times the "
                         "rows that it multiplied.",
                 .needs = {"x", "filter"}},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          const std::int64_t taps = std::max<std::int64_t>(s.height, 3);
          s.weights("filter", {taps, s.width}, taps);
        },
    .workloads = {{sentences(256), 50, 5},
                  {sentences(256), 256, 5},
                  {sentences(64), 256, 5},
                  {sentences(64), 1024, 5}},
    .page = {
        .picture = Picture::mapped,
        .examples = {{"One row ahead", "row_conv(sequences([[1], [2], [3]], [[4]]), [[10], [1]])"}},
        .edge_cases = {{"An empty sequence", "row_conv(sequences([], [[2]]), [[1], [1]])"},
                       {"NaN", "row_conv(sequences([[1]], [[nan]]), [[1], [1]])"},
                       {"An infinite tap outside the sequence", "row_conv(sequences([[2]]), [[1], [inf]])"}},
        .refusals = {{"A filter of the wrong width", "row_conv(sequences([[1]]), [[1, 2]])"}},
        .paddle = {"row_conv", "It makes its own parameters, and fails on an empty sequence."}}};

}  // namespace raglan::decl
