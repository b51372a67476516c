# The host code of each kernel family. A file whose name starts with "gpu" goes into the GPU library, and the
# other files go into the CPU library.

# raglan_add_family(name [SOURCES file...] [KERNELS kernel...] [NEEDS part...])
#
# Adds the library part raglan_NAME, built from SOURCES, or by default from the files in the folder NAME.
# A file named backward.cpp is built with runtime/gradients/ instead.
function(raglan_add_family name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "" "SOURCES;KERNELS;NEEDS")
  if(NOT arg_SOURCES)
    file(GLOB arg_SOURCES CONFIGURE_DEPENDS ${name}/*.cpp)
    list(FILTER arg_SOURCES EXCLUDE REGEX "/(gpu|backward)[^/]*$")
  endif()
  raglan_add_host_code(raglan_${name} SOURCES ${arg_SOURCES} KERNELS ${arg_KERNELS} NEEDS ${arg_NEEDS}
    PRECOMPILED raglan_operator_headers)
endfunction()

# Most operators need these, so every library has them.
raglan_add_family(copy KERNELS copy)
raglan_add_family(elementwise SOURCES elementwise/elementwise.cpp elementwise/widened_ids.cpp KERNELS widen_ids NEEDS raglan_copy)
raglan_add_family(flat_reduce KERNELS count_in_range NEEDS raglan_copy)
raglan_add_family(row_moves
  SOURCES row_moves/copy_runs.cpp row_moves/gather_rows.cpp row_moves/short_runs.cpp row_moves/time_steps.cpp
  KERNELS copy_runs gather_rows move_steps scatter_rows NEEDS raglan_copy)
raglan_add_family(segment_reduce
  KERNELS fold_blocks reduce_column reduce_narrow reduce_wide
          fold_blocks_integers reduce_column_integers reduce_narrow_integers reduce_wide_integers
  NEEDS raglan_row_moves)
file(GLOB sources CONFIGURE_DEPENDS ../core/*.cpp ../dispatch/*.cpp)
list(FILTER sources EXCLUDE REGEX "_kernels.cpp$")
raglan_add_host_code(raglan_core
  SOURCES ${sources} ../ops/common/broadcast.cpp
          $<$<BOOL:${RAGLAN_CHECKED}>:../dispatch/checked_kernels.cpp> $<$<BOOL:${RAGLAN_TSAN}>:../dispatch/tsan_kernels.cpp>
  NEEDS raglan_elementwise raglan_flat_reduce raglan_row_moves raglan_segment_reduce)

# The remaining families are linked only if an operator lists them under NEEDS.
raglan_add_family(ids KERNELS mark_rows NEEDS raglan_core)
raglan_add_family(axes SOURCES ../ops/common/along_axis.cpp KERNELS reduce_short_lines NEEDS raglan_core)
raglan_add_family(bags KERNELS reduce_bags NEEDS raglan_ids)
raglan_add_family(padding SOURCES row_moves/padding.cpp NEEDS raglan_core)
raglan_add_family(sequence_map SOURCES row_moves/sequence_map.cpp KERNELS map_sequences map_sequences_column)
raglan_add_family(softmax KERNELS short_softmax softmax_exponentials softmax_maxima softmax_rescale softmax_totals softmax_weights)
raglan_add_family(running_sums SOURCES scan/running_sums.cpp
  KERNELS block_totals block_totals_column scan_blocks scan_blocks_wide)
raglan_add_family(variances SOURCES scan/variances.cpp KERNELS block_moments block_moments_column NEEDS raglan_core)
raglan_add_family(sort KERNELS least_keys rank_keys sort_keys take_sorted NEEDS raglan_core)
raglan_add_family(viterbi KERNELS viterbi_step viterbi_trace NEEDS raglan_core)
raglan_add_family(widened SOURCES elementwise/widened.cpp KERNELS convert_halves NEEDS raglan_core)
raglan_add_family(gemm KERNELS gemm_microkernel NEEDS raglan_widened)
raglan_add_family(crf KERNELS crf_losses crf_step NEEDS raglan_widened)
raglan_add_family(ctc KERNELS ctc_losses ctc_step prepare_ctc_labels NEEDS raglan_widened)
raglan_add_family(attention KERNELS attend NEEDS raglan_gemm)
raglan_add_family(rnn KERNELS update_state NEEDS raglan_gemm)

# The prepared layers have no declaration, but are linked like operators.
file(GLOB sources CONFIGURE_DEPENDS ../layers/*.cpp)
raglan_add_host_code(raglan_op_layers SOURCES ${sources} NEEDS raglan_rnn)
set_property(GLOBAL APPEND PROPERTY RAGLAN_OPERATOR_FILES layers)

# The lower precisions are linked like an operator too, so that a smaller library can leave them out.
file(GLOB sources CONFIGURE_DEPENDS gemm/low_precision/*.cpp)
raglan_add_host_code(raglan_op_precisions SOURCES ${sources}
  KERNELS add_shares_of_squares gemm_bfloat16 gemm_int8 quantize_row round_to_bfloat16 NEEDS raglan_gemm)
set_property(GLOBAL APPEND PROPERTY RAGLAN_OPERATOR_FILES precisions)
