// Arguments that several recurrent operators have.
#pragma once

#include "generators/ops/layers/arguments.h"

/// These follow PyTorch's convention.
namespace raglan::decl::stacked {

inline const std::string rule =
    "Here a is the input times its weights plus its bias, and u is the same for the state. The reverse "
    "direction starts at each sequence's own last row. Each layer reads the output of the one below. The "
    "final state of an empty sequence is its initial one.";

inline const Input x{.name = "x",
                     .dtypes = {DType::float32},
                     .ranks = {2, 2},
                     .needs_lod = true,
                     .doc = "Rows of I elements. The lengths may come in any order."};

/// `height` is the number of rows in each of a layer's matrices.
inline Input weights(const std::string& height, const std::string& more = "") {
  return {.name = "weights",
          .kind = Kind::tensor_list,
          .dtypes = {DType::float32},
          .doc = "For each layer, and each direction with the forward one first: \"w_ih\" of shape [" +
                 height + ", I] and \"w_hh\" of shape [" + height +
                 R"(, H]; then, if `bias`, "b_ih" and "b_hh" of shape [)" + height +
                 "]. Above the first layer, I is the width of `out`." + more};
}

inline Input initial(const std::string& name) {
  return zeros_or(name, {3, 3}, "The initial state, of shape [layers times directions, sequences, H].");
}

inline Output final_state(const std::string& name, const std::string& initial_name) {
  return {.name = name,
          .ranks = {3, 3},
          .layout = Layout::strided,
          .holds = Holds::final_states,
          .in_place_of = {initial_name},
          .doc = "The state that each sequence ends with, laid out like `" + initial_name + "`."};
}

inline const Output out{.rank_of = "x",
                        .lod = {LodRule::kept},
                        .doc = "The last layer's h at each row, with the forward half first."};

inline const Attr num_layers{.name = "num_layers",
                             .type = AttrType::integer,
                             .minimum = 1,
                             .default_value = "1",
                             .doc = "How many layers are stacked."};
inline const Attr bidirectional{.name = "bidirectional",
                                .type = AttrType::boolean,
                                .default_value = "false",
                                .doc = "Whether each layer has a reverse direction too."};
inline const Attr bias{.name = "bias",
                       .type = AttrType::boolean,
                       .default_value = "true",
                       .doc = "Whether `weights` has biases."};

inline const Peer mxnet{"RNN", "It takes a padded batch, and all the weights as one vector."};

inline Peer pytorch(const std::string& name, const std::string& more = "") {
  return {"torch.nn." + name,
          "It takes a padded batch or a packed one, and refuses an empty sequence." + more};
}

/// The sample of an operator whose cell has that many gates. Its height is the hidden size.
inline void sample(Sample& s, std::int64_t gates) {
  const std::int64_t projection = s.number("proj_size");
  const std::int64_t hidden = s.height + projection;
  const std::int64_t state = projection > 0 ? projection : hidden;
  const std::int64_t directions = 1 + s.number("bidirectional");
  const std::int64_t passes = s.number("num_layers") * directions;
  s.ragged("x", {s.width});
  for (std::int64_t pass = 0; pass < passes; ++pass) {
    s.weights("weights", {gates * hidden, pass < directions ? s.width : directions * state}, hidden);
    s.weights("weights", {gates * hidden, state}, hidden);
    for (std::int64_t i = 0; i < 2 * s.number("bias"); ++i) s.fixed("weights", {gates * hidden});
    if (projection > 0) s.weights("weights", {state, hidden}, hidden);
  }
  s.per_sequence("h_0", {passes, state}, 1);
  if (gates == 4) s.per_sequence("c_0", {passes, hidden}, 1);
}

}  // namespace raglan::decl::stacked

/// These follow Paddle's convention.
namespace raglan::decl::dynamic {

inline Input x(const std::string& width) {
  return {.name = "x",
          .dtypes = floats,
          .ranks = {2, 2},
          .needs_lod = true,
          .doc = "Rows of " + width +
                 ", which have already been multiplied by the input weights, for example by `fc`."};
}

inline Input initial(const std::string& name) {
  return zeros_or(name, {2, 2}, "The initial state, with a row of H for each sequence.");
}

inline const Attr is_reverse{.name = "is_reverse",
                             .type = AttrType::boolean,
                             .default_value = "false",
                             .doc =
                                 "Whether each sequence starts at its last row. Each result is still stored "
                                 "at the row that produced it."};
inline const Attr gate_activation = activation("gate_activation", "sigmoid", "The function s.");
inline const Attr candidate_activation = activation("candidate_activation", "tanh", "The function g.");

inline const Output out{.rank_of = "x", .lod = {LodRule::kept}, .doc = "The hidden state h at each row."};

/// The sample of an operator whose cell has that many gates. Its height is the hidden size.
inline void sample(Sample& s, std::int64_t gates) {
  s.ragged("x", {gates * s.height});
  s.weights("w", {s.height, gates * s.height}, s.height);
  s.fixed("bias", {(gates + 3 * s.number("use_peepholes")) * s.height});
  s.per_sequence("h_0", {s.height});
  if (gates == 4) s.per_sequence("c_0", {s.height});
}

}  // namespace raglan::decl::dynamic
