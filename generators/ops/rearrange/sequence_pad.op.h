#pragma once

#include "generators/interface/schema/op.h"
#include "generators/ops/rearrange/workloads.h"

namespace raglan::decl {

inline const Op sequence_pad{
    .name = "sequence_pad",
    .summary = "Pads every sequence to one length, giving a dense batch.",
    .rule =
        "`out` has a dimension for the sequences, one for their steps, and then the row shape. The padding "
        "comes after each sequence. The outer LoD levels are lost.",
    .inputs = {{.name = "x",
                .ranks = {1, max_rank - 1},
                .needs_lod = true,
                .doc = "All the sequences, end to end."},
               {.name = "pad_value",
                .optional = true,
                .same_dtype_as = "x",
                .doc = "The padding, as one element or one row. Without it the padding is 0."}},
    .attrs = {{.name = "maxlen",
               .type = AttrType::integer,
               .minimum = -1,
               .default_value = "-1",
               .doc = "The number of steps, where -1 is the longest length. A number below the longest "
                      "length is refused."}},
    .outputs = {{.ranks = {.min = 2}, .doc = "The padded batch."},
                {.name = "length",
                 .dtype = DType::int64,
                 .ranks = {1, 1},
                 .layout = Layout::strided,
                 .place = Place::host,
                 .doc = "The length of each sequence, as `sequence_unpad` and `sequence_mask` take it."}},
    .gradient = {.rule = "Each row gets the gradient of its step. `pad_value` gets the sum over the steps "
                         "that it fills."},
    .traits = {.pads_to_longest = true},
    .sample = [](Sample& s) { s.fixed("pad_value", {}); },
    .workloads = padding_workloads(),
    .page = {
        .picture = Picture::moved,
        .examples = {{"To the longest length", "sequence_pad(sequences([1, 2, 3], [], [4]))"},
                     {"To a fixed length", "sequence_pad(sequences([1, 2], [3]), pad_value=-1, maxlen=4)"}},
        .edge_cases = {{"A row as padding",
                        "sequence_pad(sequences([[1, 2]]), pad_value=[nan, 9], maxlen=2)"},
                       {"No sequences", "sequence_pad(sequences())"}},
        .refusals = {{"Too few steps", "sequence_pad(sequences([1, 2]), maxlen=1)"},
                     {"Padding of another shape", "sequence_pad(sequences([1, 2]), pad_value=[1, 2])"}},
        .paddle = {"sequence_pad", "It needs `pad_value`."},
        .pytorch = {"torch.nested.to_padded_tensor", "Its padding is one number, and it gives no lengths."}}};

}  // namespace raglan::decl
