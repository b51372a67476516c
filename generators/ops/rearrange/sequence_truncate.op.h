#pragma once

#include "generators/interface/schema/inputs.h"

namespace raglan::decl {

inline const Choices kept_ends{.type = "KeptEnd", .values = {"first", "last"}};

inline const Op sequence_truncate{
    .name = "sequence_truncate",
    .summary = "Keeps the first or the last rows of each sequence.",
    .rule = "The rows keep their order. A sequence of at most `max_length` rows is kept whole.",
    .inputs = {batch_of(any_dtype)},
    .attrs = {{.name = "max_length",
               .type = AttrType::integer,
               .minimum = 0,
               .doc = "The most rows that a sequence keeps."},
              {.name = "keep",
               .type = AttrType::choice,
               .choices = &kept_ends,
               .default_value = "first",
               .doc = "Which rows of a longer sequence are kept."}},
    .outputs = {{.rank_of = "x",
                 .lod = {.rule = LodRule::rebuilt, .text = "counting the rows that are kept"},
                 .doc = "The rows that are kept."}},
    .gradient = {.rule = "A row that is kept gets its gradient, and the others get 0."},
    .sample = [](Sample& s) { s.set("max_length", 4); },
    .workloads = with_each("max_length", {20}, at_widths(sentences(), {1, 64})),
    .page = {.picture = Picture::moved,
             .examples = {{"The last two", "sequence_truncate(sequences([1, 2, 3], [], [4]), 2, keep=last)"}},
             .edge_cases = {{"No rows are kept", "sequence_truncate(sequences([1], [2]), 0)"},
                            {"No sequences", "sequence_truncate(sequences(), 2)"}}}};

}  // namespace raglan::decl
