#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Op sequence_erase{
    .name = "sequence_erase",
    .summary = "Removes the ids that are in a list.",
    .rule =
        "The other rows keep their order, and a sequence may end up empty. The size of `out` depends on the "
        "ids, so on a GPU the call waits for them.",
    .form = Form::data_dependent,
    .inputs = {column_of_ids("x")},
    .attrs = {{.name = "tokens", .type = AttrType::integer_list, .doc = "The ids to remove, in any order."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "counting the rows that are left"},
                 .doc = "The rows that are left."}},
    .page = {.picture = Picture::moved,
             .examples = {{"Stop words",
                           "sequence_erase(sequences([1, 2, 3], [4], [5, 6], dtype=int64), [2, 4])"}},
             .edge_cases = {{"No tokens", "sequence_erase(sequences([1], [], dtype=int32), [])"},
                            {"A token that the dtype cannot hold",
                             "sequence_erase(sequences([0], dtype=int32), [4294967296])"},
                            {"No sequences", "sequence_erase(sequences(dtype=int64), [1])"}},
             .paddle = {"sequence_erase", "It is an operator with no Python function."}}};

}  // namespace raglan::decl
