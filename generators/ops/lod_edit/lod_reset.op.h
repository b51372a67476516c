#pragma once

#include "generators/interface/schema/op.h"

namespace raglan::decl {

inline const Op lod_reset{
    .name = "lod_reset",
    .summary = "Views a tensor under another LoD.",
    .rule =
        "The new LoD is the whole LoD of `y`, if `y` has one. Otherwise it is one level, whose offsets (not "
        "lengths) are the values of `y` or, without `y`, those in `target_lod`. The last offset must be the "
        "number of rows of `x`.",
    .form = Form::derived,
    .inputs = {{.name = "x", .ranks = {.min = 1}, .layout = Layout::strided, .doc = "The tensor to view."},
               {.name = "y",
                .optional = true,
                .ranks = {.min = 1},
                .layout = Layout::strided,
                .place = Place::anywhere,
                .doc = "A tensor with a LoD, whose elements are not read; or a column of `int32` or `int64` "
                       "offsets on the host."}},
    .attrs = {{.name = "target_lod",
               .type = AttrType::integer_list,
               .optional = true,
               .doc = "The offsets, if there is no `y`."}},
    .outputs = {{.shape_of = "x",
                 .lod = {.rule = LodRule::other, .text = "the new one"},
                 .layout = Layout::strided,
                 .doc = "A view of `x`."}},
    .gradient = {.rule = "`x` gets g. A float `y` gets zeros."},
    .traits = {.takes_offsets = true},
    .sample =
        [](Sample& s) {
          const Integers offsets{0, s.rows};
          s.ragged("x", {s.width});
          s.with_optional_inputs ? s.column("y", offsets) : s.set("target_lod", offsets);
        },
    .page = {.picture = Picture::moved,
             .examples = {{"From a list", "lod_reset(sequences([1, 2], [3, 4]), target_lod=[0, 1, 4])"},
                          {"From another batch",
                           "lod_reset([1, 2, 3], y=float32([0, 0, 0], lod=[[0, 2], [0, 2, 3]]))"}},
             .edge_cases = {{"Offsets in a tensor, and NaN", "lod_reset([1, nan], y=int32([0, 0, 2]))"},
                            {"No sequences", "lod_reset([], target_lod=[0])"}},
             .refusals = {{"Lengths in place of offsets", "lod_reset([1, 2, 3], target_lod=[1, 2])"},
                          {"Too few rows", "lod_reset([1, 2, 3], target_lod=[0, 2])"},
                          {"No LoD", "lod_reset([1])"}},
             .paddle = {"lod_reset", "It copies."},
             .pytorch = {"torch.nested.nested_tensor_from_jagged", "It has one level."}}};

}  // namespace raglan::decl
