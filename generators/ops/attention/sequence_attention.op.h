#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op sequence_attention{
    .name = "sequence_attention",
    .summary = "Scaled dot-product attention within each sequence.",
    .formula =
        R"(`out`_{i} = \sum_{j} \text{softmax}_{j}(`scale` \cdot `q`_{i} \cdot `k`_{j}) \cdot `v`_{j})",
    .rule =
        "That holds for each head, and j runs over the keys that query i sees: those of its sequence. With "
        "`causal` the last query sees all of them, and each earlier query one fewer. A query that sees none "
        "gives zeros, and a key that is not seen has no effect, even as NaN. If there are fewer key heads, "
        "neighbouring heads share one. No matrix of scores is made, so memory is linear in the lengths.",
    .inputs = {{.name = "q",
                .dtypes = {DType::float32},
                .ranks = {3, 3},
                .needs_lod = true,
                .doc = "The queries, as [rows, heads, d]."},
               {.name = "k",
                .same_dtype_as = "q",
                .ranks = {3, 3},
                .needs_lod = true,
                .doc = "The keys, as [key rows, key heads, d], in as many sequences as `q`. The key heads "
                       "divide the heads."},
               {.name = "v",
                .same_dtype_as = "q",
                .ranks = {3, 3},
                .needs_lod = true,
                .doc = "The values, as [key rows, key heads, width], in the sequences of `k`."}},
    .attrs =
        {{.name = "scale", .type = AttrType::real, .optional = true, .doc = "Left out, it is 1 / sqrt(d)."},
         {.name = "causal",
          .type = AttrType::boolean,
          .default_value = "false",
          .doc = "Whether to hide later keys."}},
    .outputs = {{.dtype_of = "q",
                 .ranks = {3, 3},
                 .lod = {LodRule::kept, {"q"}},
                 .doc = "Of shape [rows, heads, width]."}},
    .page = {
        .picture = Picture::mapped,
        .rounded = true,
        .examples =
            {{"Self-attention",
              "x = float32([[[1, 0]], [[0, 1]], [[3, 4]]], lod=[[0, 2, 3]]); sequence_attention(x, x, x)"},
             {"Two new queries, and a longer past",
              "past = float32([[[3]], [[6]], [[9]]], lod=[[0, 3]]); sequence_attention(float32([[[0]], "
              "[[0]]], lod=[[0, 2]]), past, past, causal=true)",
              "The ends line up."}},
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
        .refusals = {{"Another number of sequences",
                      "x = float32([[[1]], [[2]]], lod=[[0, 2]]); sequence_attention(float32([[[1]], [[2]]], "
                      "lod=[[0, 1, 2]]), x, x)"}},
        .pytorch = {"torch.nn.functional.scaled_dot_product_attention",
                    "Its heads come before the rows, and its causal mask lines up the starts."},
        .onnx = {"Attention", "It takes a padded batch, and a mask."}}};

}  // namespace raglan::decl
