// The initializers that delegate to other initializers.
#pragma once

#include "generators/ops/init/options.h"

namespace raglan::decl::init {

inline const Choices rnn_modes{.type = "RnnMode", .values = {"lstm", "gru", "rnn_tanh", "rnn_relu"}};

inline const Initializer mixed{
    .type = "Mixed",
    .summary = "Picks an initializer by the parameter's name.",
    .rule =
        "The first pattern that matches at the start of the name wins, and the suffix rule then applies to "
        "its initializer. The call is refused if there is no name, if the name has more than 512 bytes or "
        "with a line break, or if no pattern matches.",
    .floats_only = false,
    .reads_name = true,
    .options = {{.name = "patterns",
                 .type = AttrType::text_list,
                 .doc = "ECMAScript regular expressions of up to 256 bytes, with no back-references. A "
                        "pattern is refused if its counted repeats make it larger than about 1,000 states, "
                        "or if matching it takes over 262,144 steps."},
                {.name = "initializers",
                 .type = AttrType::initializer_list,
                 .doc = "One initializer for each pattern."}},
    .page = {
        .examples =
            {{"By the start of the name",
              R"(initialize(mixed(patterns=["embed", ".*"], initializers=[one(), xavier()]), [2, 2], name="embedding_weight"))"}},
        .edge_cases = {{"A name that means zeros",
                        R"(initialize(mixed(patterns=[".*"], initializers=[one()]), [2], name="fc_bias"))"},
                       {"Empty",
                        R"(initialize(mixed(patterns=[".*"], initializers=[one()]), [0], name="weight"))"}},
        .refusals =
            {{"A match only in the middle",
              R"(initialize(mixed(patterns=["fc"], initializers=[one()]), [2], name="my_fc_weight"))"},
             {"No name", R"(initialize(mixed(patterns=[".*"], initializers=[one()]), [2]))"}},
        .mxnet = {"init.Mixed", "Its patterns are Python's, and it has no spec."}}};

inline const Initializer load{
    .type = "Load",
    .summary = "Copies the tensor that has the parameter's name.",
    .rule =
        "A stored tensor wins over the suffix rule, and must have exactly the dtype and shape. A stored "
        "tensor on the host is copied to the GPU if the call runs on one. This initializer has no spec.",
    .floats_only = false,
    .reads_name = true,
    .options =
        {{.name = "tensors",
          .type = AttrType::named_tensors,
          .doc = R"(A prefix "arg:" or "aux:" on a name is ignored.)"},
         {.name = "default_init",
          .type = AttrType::initializer,
          .optional = true,
          .doc =
              "The initializer for a name that has no stored tensor. Without it, such a name is refused."}},
    .page = {
        .examples = {{"From a checkpoint",
                      R"(initialize(load(tensors=dict(fc_bias=[1, 2])), [2], name="fc_bias"))",
                      "The stored bias wins over the suffix rule's zeros."}},
        .edge_cases = {{"Another name, with a default",
                        R"(initialize(load(tensors=dict(), default_init=one()), [2], name="fc_weight"))"},
                       {"NaN", R"(initialize(load(tensors=dict(w=[nan])), [1], name="w"))"},
                       {"Empty", R"(initialize(load(tensors=dict(w=[])), [0], name="w"))"}},
        .refusals = {{"Another name", R"(initialize(load(tensors=dict(w=[1])), [1], name="v"))"},
                     {"Another shape", R"(initialize(load(tensors=dict(w=[1])), [2], name="w"))"}},
        .paddle = {"io.set_program_state", "It fills a whole program."},
        .mxnet = {"init.Load", "It casts a tensor of another dtype."},
        .pytorch = {"Module.load_state_dict", "It fills a whole model, and casts."}}};

inline const Initializer fused_rnn{
    .type = "FusedRnn",
    .summary = "Fills the one flat vector of MXNet's fused recurrent layer.",
    .rule =
        "The vector holds the input and state matrices of each layer and direction, and then their biases. "
        "The input size is inferred from the vector's length. Biases are 0, except that both forget biases "
        "of an LSTM are `forget_bias`.",
    .ranks = {.min = 1, .max = 1},
    .options =
        {{.name = "init",
          .type = AttrType::initializer,
          .doc = "The initializer of the matrices. It fills each gate's matrix separately, with its own seed "
                 "and under MXNet's name for that matrix, such as \"l0_i2h_f_weight\"."},
         {.name = "num_hidden", .type = AttrType::integer, .minimum = 1, .doc = "The size of the state."},
         {.name = "num_layers",
          .type = AttrType::integer,
          .minimum = 1,
          .doc = "How many layers are stacked, up to 1024."},
         choice("mode", rnn_modes, "", "The cell."),
         {.name = "bidirectional",
          .type = AttrType::boolean,
          .default_value = "false",
          .doc = "Whether each layer runs both ways."},
         forget_bias},
    .page = {.examples =
                 {{"An LSTM of one unit",
                   "initialize(fusedrnn(init=constant(value=5), num_hidden=1, num_layers=1, mode=lstm, "
                   "forget_bias=2), [16])",
                   "There are four input weights, four state weights, and two biases of four gates each."}},
             .edge_cases = {{"Both ways",
                             "initialize(fusedrnn(init=one(), num_hidden=1, num_layers=1, mode=rnn_tanh, "
                             "bidirectional=true), [8])"}},
             .refusals = {{"A length that fits no input size",
                           "initialize(fusedrnn(init=one(), num_hidden=1, num_layers=1, mode=lstm), [15])"},
                          {"Empty",
                           "initialize(fusedrnn(init=one(), num_hidden=1, num_layers=1, mode=gru), [0])"}},
             .mxnet = {"init.FusedRNN"}}};

}  // namespace raglan::decl::init
