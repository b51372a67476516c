#pragma once

#include "generators/declaration/op.h"

namespace raglan::decl {

inline const Op clip_by_norm{
    .name = "clip_by_norm",
    .summary = "Scales a tensor down so that its Euclidean norm is at most a limit.",
    .rule =
        "With n the norm of the whole tensor: `x * max_norm / n` if n is above `max_norm`, else `x`. "
        "Finite elements never overflow the norm. One NaN makes every element NaN.",
    .inputs = {{.name = "x", .dtypes = floats, .doc = "The tensor to limit."}},
    .attrs = {{.name = "max_norm", .type = AttrType::real, .doc = "The limit, above 0."}},
    .outputs = {{.in_place_of = {"x"}, .doc = "Has the dtype, shape and LoD of `x`."}}};

}  // namespace raglan::decl
