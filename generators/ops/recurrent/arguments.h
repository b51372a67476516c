// Arguments that several recurrent operators have.
#pragma once

#include "generators/ops/layers/arguments.h"

/// In PyTorch's convention.
namespace raglan::decl::stacked {

inline const std::string rule =
    "Here a is the input's product and bias, and u is the state's. The reverse "
    "direction starts at each sequence's own last row. Each layer reads the output of the one below. The "
    "final state of an empty sequence is its initial one.";

inline const Input x{.name = "x",
                     .dtypes = {DType::float32},
                     .ranks = {2, 2},
                     .needs_lod = true,
                     .doc = "Rows of I elements. The lengths may come in any order."};

/// `height` is that of a layer's matrices.
inline Input weights(const std::string& height, const std::string& more = "") {
  return {.name = "weights",
          .kind = Kind::tensor_list,
          .dtypes = {DType::float32},
          .doc = "For each layer, and each direction with the forward one first: \"w_ih\" of shape [" +
                 height + ", I] and \"w_hh\" of shape [" + height +
                 ", H]; then, if `bias`, \"b_ih\" and \"b_hh\" of shape [" + height +
                 "]. Above the first layer, I is the width of `out`." + more};
}

inline Input initial(const std::string& name) {
  return zeros_or(name, {3, 3}, "Of shape [layers times directions, sequences, H].");
}

inline Output final_state(const std::string& name, const std::string& initial_name) {
  return {.name = name,
          .ranks = {3, 3},
          .layout = Layout::strided,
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

}  // namespace raglan::decl::stacked

/// In Paddle's.
namespace raglan::decl::dynamic {

inline Input x(const std::string& width) {
  return {.name = "x",
          .dtypes = floats,
          .ranks = {2, 2},
          .needs_lod = true,
          .doc = "Rows of " + width + ", which are multiplied by the input's weights already, as by `fc`."};
}

inline Input initial(const std::string& name) {
  return zeros_or(name, {2, 2}, "A row of H for each sequence.");
}

inline const Attr is_reverse{
    .name = "is_reverse",
    .type = AttrType::boolean,
    .default_value = "false",
    .doc = "Whether each sequence starts at its last row. Results stay at the rows that gave them."};
inline const Attr gate_activation = activation("gate_activation", "sigmoid", "The function s.");
inline const Attr candidate_activation = activation("candidate_activation", "tanh", "The function g.");

inline const Output out{.rank_of = "x", .lod = {LodRule::kept}, .doc = "Each row's h."};

}  // namespace raglan::decl::dynamic
