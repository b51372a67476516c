#pragma once

#include "schedules/attention/spaces.h"
#include "schedules/bags/spaces.h"
#include "schedules/cell/spaces.h"
#include "schedules/copy/spaces.h"
#include "schedules/elementwise/spaces.h"
#include "schedules/flat_reduce/spaces.h"
#include "schedules/ids/spaces.h"
#include "schedules/look_ahead/spaces.h"
#include "schedules/norm/spaces.h"
#include "schedules/product/spaces.h"
#include "schedules/projection/spaces.h"
#include "schedules/random/spaces.h"
#include "schedules/row_moves/spaces.h"
#include "schedules/segment_reduce/spaces.h"
#include "schedules/softmax/spaces.h"
#include "schedules/viterbi/spaces.h"

namespace raglan::tuning {

inline const std::vector<const Space*> all_spaces{&attention_any,
                                                  &bags_any,
                                                  &cell_any,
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
                                                  &look_ahead_any,
                                                  &look_ahead_any_on_gpu,
                                                  &norm_any,
                                                  &product_any,
                                                  &product_any_on_gpu,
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
