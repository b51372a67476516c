#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Choices pool_types{.type = "PoolType",
                                .values = {"sum", "average", "sqrt", "max", "min", "first", "last"},
                                .aliases = {{"mean", "average"}}};

inline const Op sequence_pool{
    .name = "sequence_pool",
    .summary = "Reduces each sequence to one row.",
    .rule =
        "Each position in the row is reduced on its own. `sum` adds the n rows, `average` (or `mean`) "
        "divides that by n, and `sqrt` by the square root of n. `max` and `min` give NaN if there is one. "
        "`first` and `last` copy that row.",
    .inputs = {{.name = "x",
                .dtypes = floats,
                .any_dtype_when = Condition{"pool_type", {"first", "last"}},
                .ranks = {.min = 1},
                .needs_lod = true,
                .doc = "All the sequences, end to end."}},
    .attrs =
        {{.name = "pool_type", .type = AttrType::choice, .choices = &pool_types, .doc = "How rows combine."},
         {.name = "pad_value",
          .type = AttrType::element,
          .dtype_of = "x",
          .default_value = "0",
          .doc = "The result for an empty sequence."}},
    .outputs = {{.doc = "One row for each sequence, with the LoD of `x` less its last level."},
                {.name = "max_index",
                 .only_when = Condition{"pool_type", {"max"}},
                 .doc = "`int32`, with the shape of `out` and no LoD: the first row of `x` that holds the "
                        "maximum or a NaN, counted from the start of `x`; -1 for an empty sequence."}}};

}  // namespace raglan::decl
