#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline Workload rotating(const Batch& batch, std::int64_t heads, std::int64_t head_size) {
  return {.batch = batch, .width = head_size, .shapes = {{"x", {batch_rows, heads, head_size}}}};
}

inline const Op rotary_embedding{
    .name = "rotary_embedding",
    .summary =
        "Rotates pairs of features by angles that depend on the row's position in its sequence (RoPE).",
    .formula =
        R"((a, b) = (a \cdot `cos`_{p, i} - b \cdot `sin`_{p, i}, \quad b \cdot `cos`_{p, i} + a \cdot `sin`_{p, i}))",
    .rule =
        "Here p is the row's position, counted from 0 in each sequence, and (a, b) is pair i of a head. If "
        "the tables have "
        "h columns, pair i is the features i and h + i, or with `interleaved` the features 2i and 2i + 1. "
        "The features after "
        "the first 2h are copied. `x` may be a slice of a matrix of joined projections, and is then not "
        "copied first.",
    .inputs =
        {{.name = "x",
          .dtypes = floats,
          .ranks = {3, 3},
          .needs_lod = true,
          .layout = Layout::strided,
          .doc = "The queries or the keys, as [rows, heads, d]."},
         {.name = "cos",
          .same_dtype_as = "x",
          .ranks = {2, 2},
          .doc = "The cosines, as [positions, h], with a row for each position of the longest sequence. h is "
                 "at most d / 2."},
         {.name = "sin", .same_dtype_as = "x", .ranks = {2, 2}, .doc = "The sines, in the shape of `cos`."}},
    .attrs = {{.name = "interleaved",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "Whether a pair is two neighbouring features, as in GPT-J, and not one from each half, "
                      "as in Llama."}},
    .outputs = {{.shape_of = "x", .lod = {LodRule::kept}, .doc = "The rotated features."}},
    .gradient = {.rule =
                     "`x` gets g, rotated back. `cos` and `sin` get sums over the heads and the sequences.",
                 .needs = {"x", "cos", "sin"}},
    .sample =
        [](Sample& s) {
          s.ragged("x", {2, s.width});
          for (const char* name : {"cos", "sin"}) s.fixed(name, {s.longest, s.width / 2});
        },
    .workloads =
        with_each("interleaved", {0, 1}, {rotating(sentences(32), 24, 64), rotating(sentences(256), 1, 40)}),
    .page = {
        .picture = Picture::mapped,
        .examples = {{"A quarter turn for each position",
                      "rotary_embedding(float32([[[1, 2]], [[1, 2]], [[3, 4]]], lod=[[0, 2, 3]]), [[1], "
                      "[0]], [[0], [1]])"},
                     {"Neighbouring features",
                      "rotary_embedding(float32([[[1, 2, 3, 4]]], lod=[[0, 1]]), [[0, 1]], [[1, 0]], "
                      "interleaved=true)"}},
        .edge_cases = {{"Only some features",
                        "rotary_embedding(float32([[[1, 2, 3]]], lod=[[0, 0, 1]]), [[0]], [[1]])"},
                       {"NaN",
                        "rotary_embedding(float32([[[nan, 2, 3, 4]]], lod=[[0, 1]]), [[1, 1]], [[0, 0]])"}},
        .refusals = {{"Too few positions",
                      "rotary_embedding(float32([[[1, 2]], [[3, 4]]], lod=[[0, 2]]), [[1]], [[0]])"},
                     {"Tables as wide as a head",
                      "rotary_embedding(float32([[[1, 2]]], lod=[[0, 1]]), [[1, 1]], [[0, 0]])"}},
        .onnx = {"RotaryEmbedding", "It takes a padded batch, and the position of each row."}}};

}  // namespace raglan::decl
