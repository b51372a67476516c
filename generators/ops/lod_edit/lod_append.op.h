#pragma once

#include <numeric>

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op lod_append{
    .name = "lod_append",
    .summary = "Views a tensor with one more LoD level, inside the others.",
    .rule =
        "The new level's offsets are the values of `y` or, without it, those in `level`. The old last level "
        "then counts the new level's entries, so the new level must have one entry for each row of `x`, "
        "unless `x` has no LoD.",
    .form = Form::derived,
    .inputs = {{.name = "x", .ranks = {.min = 1}, .layout = Layout::strided, .doc = "The tensor to view."},
               {.name = "y",
                .optional = true,
                .dtypes = id_types,
                .ranks = {1, 2},
                .layout = Layout::strided,
                .place = Place::host,
                .doc = "A column of offsets, with no LoD."}},
    .attrs = {{.name = "level",
               .type = AttrType::integer_list,
               .optional = true,
               .doc = "The offsets, if there is no `y`."}},
    .outputs = {{.shape_of = "x",
                 .lod = {.rule = LodRule::other, .text = "that of `x`, and then the new level"},
                 .layout = Layout::strided,
                 .doc = "A view of `x`."}},
    .gradient = {.rule = "`x` gets g."},
    .traits = {.takes_offsets = true},
    .sample =
        [](Sample& s) {
          Integers each_row(s.rows + 1);
          std::iota(each_row.begin(), each_row.end(), 0);
          s.ragged("x", {s.width});
          s.with_optional_inputs ? s.column("y", each_row) : s.set("level", each_row);
        },
    .page = {
        .picture = Picture::moved,
        .examples = {{"A second level", "lod_append(sequences([1], [2, 3, 4]), level=[0, 2, 2, 3, 4])"}},
        .edge_cases = {{"A first level, and NaN", "lod_append([1, nan], y=int64([0, 2]))"},
                       {"No sequences", "lod_append(sequences(), level=[0])"}},
        .refusals = {{"Too few entries", "lod_append(sequences([1], [2, 3, 4]), level=[0, 2, 4])"},
                     {"No offsets", "lod_append([1])"}},
        .paddle = {
            "lod_append",
            "It does not check the old level against the new, and takes the LoD of a `y` that has one."}}};

}  // namespace raglan::decl
