# The kernels that operators share. cmake/Kernels.cmake explains the keywords.

raglan_add_kernels(attention/cpu CPU_KERNELS attend)
raglan_add_kernels(attention/gpu GPU_KERNELS attention_gpu)
raglan_add_kernels(bags/cpu CPU_KERNELS reduce_bags)
raglan_add_kernels(bags/gpu SCHEDULE segment_reduce GPU_KERNELS reduce_bags_gpu)
raglan_add_kernels(copy/copy KERNELS copy GPU_KERNELS fill_words)
raglan_add_kernels(elementwise/convert_halves KERNELS convert_halves)
raglan_add_kernels(flat_reduce/cpu CPU_KERNELS count_in_range sum_of_squares)
raglan_add_kernels(flat_reduce/gpu GPU_KERNELS first_in_range norm_factor report_first_bad_index squares_of_blocks)
raglan_add_kernels(gemm/cpu CPU_KERNELS gemm_microkernel)
raglan_add_kernels(gemm/gpu GPU_KERNELS conv_gpu gemm_gpu)
raglan_add_kernels(ids/mark_rows KERNELS mark_rows)
raglan_add_kernels(projection/projection CPU_KERNELS remove_projections)
raglan_add_kernels(random/random KERNELS draw CPU_KERNELS redraw GPU_KERNELS draw_until_accepted)
raglan_add_kernels(rnn/cpu CPU_KERNELS update_state)
raglan_add_kernels(rnn/gpu SCHEDULE gemm GPU_KERNELS rnn_step_gpu store_final_states)
raglan_add_kernels(row_moves/row_moves
  KERNELS gather_planes gather_rows scatter_rows CPU_KERNELS copy_runs move_steps GPU_KERNELS locate_rows)
raglan_add_kernels(row_moves/sequence_map CPU_KERNELS map_sequences map_sequences_column GPU_KERNELS map_sequences_gpu)
raglan_add_kernels(segment_reduce/cpu
  CPU_KERNELS fold_blocks reduce_column reduce_narrow reduce_wide
              fold_blocks_exponentials reduce_column_exponentials reduce_narrow_exponentials reduce_wide_exponentials)
raglan_add_kernels(segment_reduce/gpu GPU_KERNELS segment_reduce_gpu)
raglan_add_kernels(softmax/cpu CPU_KERNELS softmax_totals softmax_weights)
raglan_add_kernels(softmax/gpu SCHEDULE segment_reduce GPU_KERNELS softmax_totals_gpu softmax_weights_gpu)
raglan_add_kernels(viterbi/viterbi KERNELS viterbi_step viterbi_trace)
