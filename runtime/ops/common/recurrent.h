// The settings of each recurrent operator, which its forward and backward passes share. Each function refuses
// weights of the wrong shape.
#pragma once

#include "host/dynamic_gru.h"
#include "host/dynamic_lstm.h"
#include "host/gru.h"
#include "host/lstm.h"
#include "host/rnn.h"
#include "runtime/kernels/rnn/paddle.h"
#include "runtime/kernels/rnn/weight_list.h"

namespace raglan::ops {

inline recurrent::RnnConfig config_of(const LstmArgs& args) {
  return recurrent::WeightList{args.weights, args.bias}.infer_sizes(
      {.cell = Cell::lstm,
       .projection = args.proj_size,
       .layers = args.num_layers,
       .directions = args.bidirectional ? 2 : 1});
}

inline recurrent::RnnConfig config_of(const GruArgs& args) {
  return recurrent::WeightList{args.weights, args.bias}.infer_sizes(
      {.cell = args.linear_before_reset ? Cell::gru : Cell::gru_reset,
       .layers = args.num_layers,
       .directions = args.bidirectional ? 2 : 1});
}

inline recurrent::RnnConfig config_of(const RnnArgs& args) {
  return recurrent::WeightList{args.weights, args.bias}.infer_sizes(
      {.cell = Cell::plain,
       .layers = args.num_layers,
       .directions = args.bidirectional ? 2 : 1,
       .candidate = recurrent::activation_of(args.nonlinearity)});
}

inline recurrent::RnnConfig config_of(const DynamicLstmArgs& args) {
  // The peephole weights are part of the bias, so without a bias they are zeros.
  return recurrent::paddle::infer_sizes(
      {.cell = args.use_peepholes && args.bias ? Cell::peephole_lstm : Cell::lstm,
       .dtype = compute_dtype(args.x.dtype()),
       .is_reversed = args.is_reverse,
       .gate = args.gate_activation,
       .candidate = args.candidate_activation,
       .output = args.cell_activation},
      "w", args.w, "bias", args.bias);
}

inline recurrent::RnnConfig config_of(const DynamicGruArgs& args) {
  return recurrent::paddle::infer_sizes({.cell = Cell::gru_reset,
                                         .dtype = compute_dtype(args.x.dtype()),
                                         .is_reversed = args.is_reverse,
                                         .gate = args.gate_activation,
                                         .candidate = args.candidate_activation,
                                         .z_scales_state = args.origin_mode},
                                        "w", args.w, "bias", args.bias);
}

}  // namespace raglan::ops
