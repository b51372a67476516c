// The names of the settings and the weights in each model family.
#pragma once

#include <raglan/choices.h>

#include <array>

namespace raglan::models {

struct SettingNames {
  const char *hidden_size, *intermediate_size, *layers, *heads, *activation;
  const char* epsilon;  ///< Null if it is always 1e-12.
};

struct BlockNames {
  const char *list, *query, *key, *value, *attn_out, *attn_norm, *ffn_up, *ffn_down, *ffn_norm;
};

struct HeadNames {
  const char* hidden;
  bool hidden_has_prefix;
  Activation activation;
  const char* labels;
};

struct Family {
  const char* model_type;
  const char* weights_prefix;  ///< Used by checkpoints that have a head.
  SettingNames settings;
  BlockNames block;
  HeadNames head;
  bool has_token_types;
  /// Positions start after the padding id, and padding tokens do not advance them.
  bool positions_start_after_padding;
};

inline constexpr SettingNames bert_settings{"hidden_size",         "intermediate_size", "num_hidden_layers",
                                            "num_attention_heads", "hidden_act",        "layer_norm_eps"};
inline constexpr BlockNames bert_block{
    "encoder.layer",        "attention.self.query",   "attention.self.key",
    "attention.self.value", "attention.output.dense", "attention.output.LayerNorm",
    "intermediate.dense",   "output.dense",           "output.LayerNorm"};
inline constexpr HeadNames roberta_head{"classifier.dense", false, Activation::tanh, "classifier.out_proj"};

inline constexpr std::array families{
    Family{"bert",
           "bert.",
           bert_settings,
           bert_block,
           {"pooler.dense", true, Activation::tanh, "classifier"},
           true,
           false},
    Family{"roberta", "roberta.", bert_settings, bert_block, roberta_head, true, true},
    Family{"xlm-roberta", "roberta.", bert_settings, bert_block, roberta_head, true, true},
    Family{"distilbert",
           "distilbert.",
           {"dim", "hidden_dim", "n_layers", "n_heads", "activation", nullptr},
           {"transformer.layer", "attention.q_lin", "attention.k_lin", "attention.v_lin", "attention.out_lin",
            "sa_layer_norm", "ffn.lin1", "ffn.lin2", "output_layer_norm"},
           {"pre_classifier", false, Activation::relu, "classifier"},
           false,
           false}};

}  // namespace raglan::models
