#pragma once

#include "schedules/attention/knobs.h"
#include "schedules/bags/knobs.h"
#include "schedules/copy/knobs.h"
#include "schedules/elementwise/knobs.h"
#include "schedules/flat_reduce/knobs.h"
#include "schedules/gemm/knobs.h"
#include "schedules/ids/knobs.h"
#include "schedules/norm/knobs.h"
#include "schedules/projection/knobs.h"
#include "schedules/random/knobs.h"
#include "schedules/rnn/knobs.h"
#include "schedules/row_conv/knobs.h"
#include "schedules/row_moves/knobs.h"
#include "schedules/segment_reduce/knobs.h"
#include "schedules/softmax/knobs.h"
#include "schedules/viterbi/knobs.h"

namespace raglan::tuning {

inline const std::vector<const Space*> all_spaces{&attention_any,
                                                  &bags_any,
                                                  &rnn_any,
                                                  &copy_rows,
                                                  &copy_transposed,
                                                  &copy_rows_on_gpu,
                                                  &copy_transposed_on_gpu,
                                                  &elementwise_light,
                                                  &elementwise_heavy,
                                                  &elementwise_scalar,
                                                  &elementwise_any_on_gpu,
                                                  &flat_reduce_any,
                                                  &ids_marks,
                                                  &ids_sums,
                                                  &ids_any_on_gpu,
                                                  &row_conv_any,
                                                  &row_conv_any_on_gpu,
                                                  &norm_any,
                                                  &gemm_any,
                                                  &gemm_any_on_gpu,
                                                  &projection_any,
                                                  &random_any,
                                                  &random_any_on_gpu,
                                                  &row_moves_gather,
                                                  &row_moves_steps,
                                                  &row_moves_runs,
                                                  &row_moves_sequences,
                                                  &row_moves_any_on_gpu,
                                                  &segment_reduce_column,
                                                  &segment_reduce_narrow,
                                                  &segment_reduce_wide,
                                                  &segment_reduce_blocks,
                                                  &segment_reduce_any_on_gpu,
                                                  &softmax_rows,
                                                  &softmax_packed,
                                                  &viterbi_any,
                                                  &viterbi_any_on_gpu};

}  // namespace raglan::tuning
