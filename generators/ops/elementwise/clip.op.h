#pragma once

#include "generators/ops/elementwise/shapes.h"

namespace raglan::decl {

inline const Op clip{
    .name = "clip",
    .summary = "Limits each element to a range.",
    .formula = R"(`out` = \min(\max(`x`, `min`), `max`))",
    .rule =
        "NaN stays NaN. The bounds are rounded to a float dtype and may be infinite, but "
        "not NaN; an integer dtype must hold them exactly.",
    .inputs = {elementwise_input(numbers, {.min = 1})},
    .attrs = {{.name = "min",
               .type = AttrType::element,
               .dtype_of = "x",
               .conversion = Conversion::bound,
               .doc = "The lower bound."},
              {.name = "max",
               .type = AttrType::element,
               .dtype_of = "x",
               .conversion = Conversion::bound,
               .doc = "The upper bound, no less than `min`."}},
    .outputs = {like_x_in_place("The limited elements.")},
    .gradient = {.rule = "`x` gets g where it lies strictly between the bounds, and otherwise 0.",
                 .needs = {"x"}},
    .sample = [](Sample& s) { s.set("min", 0); },
    .workloads = {{rows(512), 384}, {rows(65536), 16}},
    .page = {.examples = {{"Between two bounds", "clip([[-3, 0.5], [1, 7]], min=-1, max=1)"},
                          {"Only from below", "clip([[-3, 7]], min=0, max=inf)"}},
             .edge_cases = {{"NaN and infinities", "clip([nan, -inf, inf], min=0, max=1)"},
                            {"Equal bounds", "clip([1, 5], min=2, max=2)"},
                            {"Empty", "clip([], min=0, max=1)"},
                            {"In place", "x = [-3, 7]; clip(x, min=0, max=1, out=x)"}},
             .refusals = {{"Crossed bounds", "clip([1], min=2, max=0)"},
                          {"A fraction for integers", "clip(int32([1]), min=0.5, max=2)"}},
             .paddle = {"clip"},
             .mxnet = {"clip"},
             .pytorch = {"torch.clamp", "Crossed bounds give `max` everywhere."},
             .onnx = {"Clip", "Crossed bounds give `max` everywhere."}}};

}  // namespace raglan::decl
