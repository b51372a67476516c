// An operator needs a recipe only if it has optional inputs, or if rows of one shape will not do for them
// all.
#include <raglan/initializers.h>

#include <algorithm>
#include <numeric>

#include "tests/samples/sampler.h"

namespace raglan::test {
namespace {

using Ints = Sampler::Ints;

constexpr std::int64_t words = 11;

void stacked(Sampler& s, std::int64_t gates) {
  const std::int64_t hidden = s.height + s.number("proj_size");
  const std::int64_t state = s.number("proj_size") > 0 ? s.number("proj_size") : hidden;
  const std::int64_t directions = 1 + s.number("bidirectional");
  const std::int64_t passes = s.number("num_layers") * directions;
  s.rows("x", {s.width});
  for (std::int64_t pass = 0; pass < passes; ++pass) {
    s.fixed("weights", {gates * hidden, pass < directions ? s.width : directions * state});
    s.fixed("weights", {gates * hidden, state});
    for (std::int64_t i = 0; i < 2 * s.number("bias"); ++i) s.fixed("weights", {gates * hidden});
    if (s.number("proj_size") > 0) s.fixed("weights", {state, hidden});
  }
  s.per_sequence("h_0", {passes, state}, 1);
  if (gates == 4) s.per_sequence("c_0", {passes, hidden}, 1);
}

void dynamic(Sampler& s, std::int64_t gates) {
  s.rows("x", {gates * s.height});
  s.fixed("w", {s.height, gates * s.height});
  s.fixed("bias", {(gates + 3 * s.number("use_peepholes")) * s.height});
  s.per_sequence("h_0", {s.height});
  if (gates == 4) s.per_sequence("c_0", {s.height});
}

void merged(Sampler& s) {
  s.usual("x");
  s.per_sequence("mask", {});
  const registry::Call split{s.call.inputs, s.call.attrs};
  s.made_by("in_true", "split_lod_tensor", split, "out_true");
  s.made_by("in_false", "split_lod_tensor", split, "out_false");
}

void with_offsets(Sampler& s, const std::string& attr, const Ints& offsets) {
  s.rows("x", {s.width});
  s.variant.with_optional_inputs ? s.column("y", offsets) : s.set_list(attr, offsets);
}

const std::map<std::string, void (*)(Sampler&)> recipes{
    {"array_to_lod_tensor",
     [](Sampler& s) {
       s.made_by("x", "lod_tensor_to_array",
                 {{{"x", s.batch(s.sizes.dtype, {s.width})}, {"rank_table", s.rank_table()}}});
     }},
    {"clip", [](Sampler& s) { s.set("min", Scalar(0)); }},
    {"crf_decoding",
     [](Sampler& s) {
       s.rows("x", {s.height});
       s.fixed("transition", {s.height + 2, s.height});
       if (s.height > 0) s.rows("label", {}, s.height);
     }},
    {"dynamic_gru", [](Sampler& s) { dynamic(s, 3); }},
    {"dynamic_lstm", [](Sampler& s) { dynamic(s, 4); }},
    {"embedding_bag",
     [](Sampler& s) {
       s.rows("ids", {}, words);
       s.fixed("table", {words, s.width});
       if (s.choice("pool_type") == "sum") s.rows("weights", {});
     }},
    {"fc",
     [](Sampler& s) {
       Ints row_shape(s.number("num_flatten_dims"), 1);
       row_shape.back() = s.width;
       s.rows("x", row_shape);
       s.fixed("w", {s.width, s.height});
       s.fixed("bias", {s.height});
     }},
    {"fill_constant_batch_size_like",
     [](Sampler& s) {
       s.rows("x", {s.width});
       s.set_list("shape", {s.height, s.width});
     }},
    {"gather",
     [](Sampler& s) {
       s.fixed("x", s.number("axis") == 0 ? Ints{words, s.width} : Ints{s.width, words});
       s.rows("index", {}, words);
     }},
    {"gru", [](Sampler& s) { stacked(s, 3); }},
    {"initialize",
     [](Sampler& s) {
       s.fixed("value", {s.lod.rows(), s.width});
       if (s.variant.with_optional_inputs) s.set("initializer", Initializer(init::Constant{}));
     }},
    {"layer_norm",
     [](Sampler& s) {
       for (const char* name : {"x", "residual"}) s.rows(name, {s.width});
       for (const char* name : {"scale", "bias"}) s.fixed(name, {s.width});
     }},
    {"lod_append",
     [](Sampler& s) {
       Ints each_row(s.lod.rows() + 1);
       std::iota(each_row.begin(), each_row.end(), 0);
       with_offsets(s, "level", each_row);
     }},
    {"lod_reset", [](Sampler& s) { with_offsets(s, "target_lod", {0, s.lod.rows()}); }},
    {"lookup_table",
     [](Sampler& s) {
       s.rows("ids", {}, words);
       s.fixed("table", {words, s.width});
     }},
    {"lstm", [](Sampler& s) { stacked(s, 4); }},
    {"matmul",
     [](Sampler& s) {
       s.number("transpose_x") != 0 ? s.fixed("x", {s.width, s.lod.rows()}) : s.rows("x", {s.width});
       s.fixed("y", s.number("transpose_y") != 0 ? Ints{s.height, s.width} : Ints{s.width, s.height});
     }},
    {"merge_lod_tensor", merged},
    {"reshape",
     [](Sampler& s) {
       s.usual("x");
       s.set_list("shape", {1, Shape(s.shape_of("x")).elements()});
     }},
    {"rnn", [](Sampler& s) { stacked(s, 1); }},
    {"row_conv", [](Sampler& s) { s.fixed("filter", {3, s.width}); }},
    {"sequence_attention",
     [](Sampler& s) {
       s.rows("q", {2, s.width});
       s.rows("k", {1, s.width});
       s.rows("v", {1, s.height});
     }},
    {"sequence_conv",
     [](Sampler& s) {
       s.fixed("filter", {s.number("filter_size") * s.width, s.height});
       s.fixed("bias", {s.height});
     }},
    {"sequence_enumerate", [](Sampler& s) { s.set("win_size", Scalar(s.height + 1)); }},
    {"sequence_erase", [](Sampler& s) { s.set_list("tokens", {2, 3}); }},
    {"sequence_expand",
     [](Sampler& s) {
       s.per_sequence("x", {s.width});
       s.rows("y", {0});
     }},
    {"sequence_expand_as",
     [](Sampler& s) {
       s.per_sequence("x", {s.width});
       s.rows("y", {0});
     }},
    {"sequence_mask", [](Sampler& s) { s.column("x", s.sizes.lengths); }},
    {"sequence_pad", [](Sampler& s) { s.fixed("pad_value", {}); }},
    {"sequence_scatter",
     [](Sampler& s) {
       s.per_sequence("x", {words});
       s.rows("index", {}, words);
       s.rows("updates", {});
     }},
    {"sequence_slice",
     [](Sampler& s) {
       Ints offset = s.sizes.lengths;
       Ints length = s.sizes.lengths;
       for (std::size_t i = 0; i < offset.size(); ++i) length[i] -= offset[i] /= 3;
       s.column("offset", offset);
       s.column("length", length);
     }},
    {"sequence_unpad",
     [](Sampler& s) {
       s.per_sequence("x", {s.rank_table().longest(), s.width});
       s.column("length", s.sizes.lengths);
     }},
    {"slice", [](Sampler& s) { s.set("step", Scalar(2)); }},
    {"split_lod_tensor", [](Sampler& s) { s.per_sequence("mask", {}); }},
    {"transpose", [](Sampler& s) {
       s.usual("x");
       Ints order(s.shape_of("x").size());
       std::iota(order.rbegin(), order.rend(), 0);
       s.set_list("perm", order);
     }}};

}  // namespace

void follow_recipe(Sampler& sampler) {
  if (const auto found = recipes.find(sampler.variant.name()); found != recipes.end()) found->second(sampler);
}

}  // namespace raglan::test
