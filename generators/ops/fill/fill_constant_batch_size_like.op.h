#pragma once

#include "generators/ops/fill/value.h"

namespace raglan::decl {

inline const Op fill_constant_batch_size_like{
    .name = "fill_constant_batch_size_like",
    .summary = "Makes a filled tensor that takes one size, usually the batch size, from another.",
    .rule =
        "Every element is `value`. The size at `output_dim_idx` is that of `x` at `input_dim_idx`; for "
        "dimension 0 of a tensor with a LoD, that is the number of sequences, not of rows.",
    .inputs = {{.name = "x",
                .ranks = {.min = 1},
                .layout = Layout::strided,
                .doc = "The tensor that gives the size. Its elements are not read."}},
    .attrs = {{.name = "shape",
               .type = AttrType::integer_list,
               .doc = "The sizes. The one at `output_dim_idx` is ignored, and is usually written -1."},
              {.name = "dtype", .type = AttrType::dtype, .doc = "The dtype of the result."},
              fill_value("dtype"),
              {.name = "input_dim_idx",
               .type = AttrType::integer,
               .minimum = 0,
               .default_value = "0",
               .doc = "The dimension of `x` to read."},
              {.name = "output_dim_idx",
               .type = AttrType::integer,
               .minimum = 0,
               .default_value = "0",
               .doc = "The position in `shape` that takes that size."}},
    .outputs = {{.dtype_of = "dtype",
                 .ranks = {.min = 1},
                 .layout = Layout::strided,
                 .doc = "The filled tensor. It has `shape`, with one size replaced."}},
    .gradient = {.rule = "`x` gets zeros."},
    .traits = {.mixes_sequences = true, .fills = true},
    .sample =
        [](Sample& s) {
          s.ragged("x", {s.width});
          s.set("shape", Integers{s.height, s.width});
        },
    .page = {.examples =
                 {{"A row for each sequence",
                   "fill_constant_batch_size_like(sequences([1, 2, 3], [4, 5]), [-1, 3], float32, value=0)",
                   "`x` has five rows, but two sequences."},
                  {"Other dimensions",
                   "fill_constant_batch_size_like([[1, 2, 3]], [2, -1], int32, value=1, input_dim_idx=1, "
                   "output_dim_idx=1)"}},
             .edge_cases = {{"NaN", "fill_constant_batch_size_like([1, 2], [-1], float32, value=nan)"},
                            {"No sequences",
                             "fill_constant_batch_size_like(sequences(), [-1, 3], float32, value=0)"}},
             .refusals = {{"No such dimension",
                           "fill_constant_batch_size_like([1, 2], [-1], float32, value=0, input_dim_idx=1)"}},
             .paddle = {"fill_constant_batch_size_like"}}};

}  // namespace raglan::decl
