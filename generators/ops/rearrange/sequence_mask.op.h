#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op sequence_mask{
    .name = "sequence_mask",
    .summary = "Marks the steps of a padded batch that are not padding.",
    .rule =
        "`out` adds a last dimension to `x`, along which position j is 1 if j is below that length, and "
        "otherwise 0. A length above `maxlen` gives all ones.",
    .inputs = {{.name = "x",
                .dtypes = id_types,
                .ranks = {.max = max_rank - 1},
                .layout = Layout::strided,
                .place = Place::host,
                .doc = "The lengths. None may be negative."}},
    .attrs = {{.name = "maxlen",
               .type = AttrType::integer,
               .minimum = -1,
               .default_value = "-1",
               .doc = "The size of the new dimension, where -1 is the longest length."},
              {.name = "dtype",
               .type = AttrType::dtype,
               .default_value = "int64",
               .doc = "The dtype of the mask."}},
    .outputs = {{.dtype_of = "dtype", .ranks = {.min = 1}, .doc = "The mask."}},
    .traits = {.pads_to_longest = true, .integers_are_values = true},
    .sample = [](Sample& s) { s.column("x", s.lengths); },
    .workloads = at_widths(sentences(), {1}),
    .page = {.picture = Picture::mapped,
             .examples = {{"To the longest length", "sequence_mask(int64([3, 0, 1]))"},
                          {"To a fixed length", "sequence_mask(int32([1, 5]), maxlen=2, dtype=float32)"}},
             .edge_cases = {{"Only zeros", "sequence_mask(int64([0, 0]))"},
                            {"No lengths", "sequence_mask(int64([]), maxlen=2)"}},
             .refusals = {{"A negative length", "sequence_mask(int64([1, -2]))"}},
             .paddle = {"sequence_mask"},
             .mxnet = {"SequenceMask", "It overwrites the padding of a batch, and gives no mask."}}};

}  // namespace raglan::decl
