#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op lookup_table{
    .name = "lookup_table",
    .summary = "Replaces each id with that row of a table.",
    .rule =
        "`out[i] = table[ids[i]]`, or zeros where the id is `padding_idx`. An id outside the table is "
        "refused.",
    .inputs = {{.name = "ids",
                .dtypes = integers,
                .doc = "From rank 2 up, a last dimension of 1 is dropped."},
               {.name = "table", .ranks = {.min = 2, .max = 2}, .doc = "One row for each id."}},
    .attrs = {{.name = "padding_idx",
               .type = AttrType::integer,
               .optional = true,
               .doc = "The id that gives zeros. A negative one counts from the end, so -1 is the last row."}},
    .outputs = {{.doc = "Has the dtype of `table`, the shape of `ids` followed by the table's width, and the "
                        "LoD of `ids`."}}};

}  // namespace raglan::decl
