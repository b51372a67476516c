#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline Workload self_attention(const Batch& batch, std::int64_t heads, std::int64_t head_size) {
  const Integers shape{batch_rows, heads, head_size};
  return {.batch = batch, .shapes = {{"q", shape}, {"k", shape}, {"v", shape}}};
}

inline const Op sequence_attention{
    .name = "sequence_attention",
    .summary = "Scaled dot-product attention within each sequence.",
    .formula =
        R"(`out`_{i} = \sum_{j} \text{softmax}_{j}(`scale` \cdot `q`_{i} \cdot `k`_{j} + b_{i, j}) \cdot `v`_{j})",
    .rule =
        "The formula holds for each head, and j runs over the keys that query i sees, which are those of its "
        "own sequence. The last query is at the position of the last key, and each earlier query one "
        "position before. With `causal` a query sees no key after its position. b is 0 unless there is a "
        "`position_bias`. A query that sees no key gives zeros, and a key that is not seen has no effect, "
        "even if it "
        "is NaN. If there are fewer key heads than query heads, neighbouring query heads share a key head. "
        "The matrix of scores is never stored, so memory is linear in the lengths. The inputs may be slices "
        "of one matrix of joined projections, and are then not copied.",
    .inputs = {{.name = "q",
                .dtypes = {DType::float32},
                .ranks = {3, 3},
                .needs_lod = true,
                .layout = Layout::strided,
                .doc = "The queries, as [rows, heads, d]."},
               {.name = "k",
                .same_dtype_as = "q",
                .ranks = {3, 3},
                .needs_lod = true,
                .layout = Layout::strided,
                .doc = "The keys, as [key rows, key heads, d], in as many sequences as `q`. The number of "
                       "key heads must divide the number of query heads."},
               {.name = "v",
                .same_dtype_as = "q",
                .ranks = {3, 3},
                .needs_lod = true,
                .layout = Layout::strided,
                .doc = "The values, as [key rows, key heads, width], in the sequences of `k`."},
               {.name = "position_bias",
                .optional = true,
                .same_dtype_as = "q",
                .ranks = {2, 2},
                .since = 2,
                .doc = "Numbers to add to the scores, as [heads, 2r + 1]. Column r + n is for a key that is "
                       "n positions after the query. The first and the last column also serve the keys that "
                       "are further away."}},
    .attrs = {{.name = "scale",
               .type = AttrType::real,
               .optional = true,
               .doc = "The factor on the scores. If it is left out, it is 1 / sqrt(d)."},
              {.name = "causal",
               .type = AttrType::boolean,
               .default_value = "false",
               .doc = "Whether to hide later keys."},
              {.name = "window",
               .type = AttrType::integer,
               .minimum = 0,
               .optional = true,
               .since = 2,
               .doc = "If it is given, a query sees only the keys that are at most this many positions "
                      "before or after it. The time is then proportional to the length times the window."}},
    .outputs = {{.dtype_of = "q",
                 .ranks = {3, 3},
                 .lod = {LodRule::kept, {"q"}},
                 .doc = "The weighted values, as [rows, heads, width]."}},
    .gradient = {.rule = "The scores are computed again for a block of queries at a time, so memory stays "
                         "linear in the lengths. A query that sees no key gets zeros. A NaN may reach the "
                         "gradients of every row of its sequence.",
                 .needs = {"q", "k", "v", "position_bias"}},
    .traits = {.reduces = true},
    .sample =
        [](Sample& s) {
          s.ragged("q", {2, s.width});
          s.ragged("k", {1, s.width});
          s.ragged("v", {1, s.height});
          s.fixed("position_bias", {2, 5});
        },
    .workloads = with_each("causal", {0, 1},
                           {self_attention(sentences(32), 12, 32), self_attention(paragraphs(32), 12, 64),
                            self_attention(rows(2048), 1, 64)}) +
                 Workloads{self_attention(sentences(32), 3, 50)} +
                 with_each("window", {64}, {self_attention(rows(4096), 12, 64)}),
    .page = {
        .picture = Picture::mapped,
        .rounded = true,
        .examples =
            {{"Self-attention",
              "x = float32([[[1, 0]], [[0, 1]], [[3, 4]]], lod=[[0, 2, 3]]); sequence_attention(x, x, x)"},
             {"Two new queries, and a longer past",
              "past = float32([[[3]], [[6]], [[9]]], lod=[[0, 3]]); sequence_attention(float32([[[0]], "
              "[[0]]], lod=[[0, 2]]), past, past, causal=true)",
              "The last query lines up with the last key."},
             {"A sliding window",
              "x = float32([[[0]], [[3]], [[6]], [[9]]], lod=[[0, 4]]); sequence_attention(x, x, x, scale=0, "
              "window=1)"},
             {"A bias towards later keys",
              "x = float32([[[0]], [[3]], [[6]]], lod=[[0, 3]]); sequence_attention(x, x, x, scale=0, "
              "position_bias=[[0, 0, 1000]])"}},
        .edge_cases =
            {{"A sequence with no keys",
              "x = float32([[[5]]], lod=[[0, 0, 1]]); sequence_attention(float32([[[1]], [[1]]], lod=[[0, 1, "
              "2]]), x, x)"},
             {"Two heads on one key head",
              "x = float32([[[0]], [[1]]], lod=[[0, 2]]); sequence_attention(float32([[[0], [1000]]], "
              "lod=[[0, 1]]), x, x)"},
             {"A scale of 0",
              "x = float32([[[1]], [[5]]], lod=[[0, 2]]); sequence_attention(x, x, x, scale=0)"},
             {"NaN in the future",
              "x = float32([[[1]], [[nan]]], lod=[[0, 2]]); sequence_attention(x, x, x, causal=true)"}},
        .refusals =
            {{"A bias with no middle column",
              "x = float32([[[1]]], lod=[[0, 1]]); sequence_attention(x, x, x, position_bias=[[1, 2]])"},
             {"Another number of sequences",
              "x = float32([[[1]], [[2]]], lod=[[0, 2]]); sequence_attention(float32([[[1]], [[2]]], "
              "lod=[[0, 1, 2]]), x, x)"}},
        .pytorch = {"torch.nn.functional.scaled_dot_product_attention",
                    "Its heads come before the rows, and its causal mask lines up the starts."},
        .onnx = {"Attention", "It takes a padded batch, and a mask."}}};

}  // namespace raglan::decl
