# The operators. cmake/Operators.cmake explains the keywords.

raglan_add_operator(fill/fill)
raglan_add_operator(fill/fill_constant)
raglan_add_operator(fill/fill_constant_batch_size_like)
raglan_add_operator(fill/full)

raglan_add_kernels(init/bilinear SCHEDULE elementwise KERNELS bilinear)
raglan_add_operator(init/initialize USES bilinear draw redraw remove_projections sum_of_squares
  SOURCES init/bilinear.cpp init/constants.cpp init/custom.cpp init/draws.cpp init/fused_rnn.cpp init/kind.cpp
          init/mixed.cpp init/orthogonal.cpp init/truncated_normal.cpp)

raglan_add_operator(elementwise/arithmetic SCHEDULE elementwise
  OPERATORS elementwise_add elementwise_sub elementwise_mul elementwise_max elementwise_min)
raglan_add_operator(elementwise/division SCHEDULE elementwise
  OPERATORS elementwise_div elementwise_floordiv elementwise_mod)
raglan_add_operator(elementwise/elementwise_pow SCHEDULE elementwise)
raglan_add_operator(elementwise/unary SCHEDULE elementwise OPERATORS relu abs sigmoid silu tanh exp log sqrt)
raglan_add_operator(elementwise/comparisons SCHEDULE elementwise KERNELS compare
  OPERATORS equal not_equal less_than less_equal greater_than greater_equal)
raglan_add_operator(elementwise/logical SCHEDULE elementwise OPERATORS logical_and logical_or)
raglan_add_operator(elementwise/logical_not SCHEDULE elementwise)
raglan_add_operator(elementwise/where SCHEDULE elementwise)
# A cast has over a hundred variants and is bound by memory, so a build for AVX-512 is not worth its size.
raglan_add_operator(elementwise/cast SCHEDULE elementwise X86_ISAS avx2 sse41)
raglan_add_operator(elementwise/clip SCHEDULE elementwise)
raglan_add_operator(elementwise/clip_by_norm SCHEDULE elementwise
  CPU_KERNELS clip_by_norm GPU_KERNELS rescale USES sum_of_squares)
raglan_add_operator(elementwise/gelu SCHEDULE elementwise KERNELS gelu gelu_by_tanh)
raglan_add_operator(elementwise/leaky_relu SCHEDULE elementwise)
raglan_add_operator(elementwise/scale SCHEDULE elementwise)

raglan_add_operator(sequence/sequence_pool)
raglan_add_operator(sequence/sequence_first_step)
raglan_add_operator(sequence/sequence_last_step)
raglan_add_operator(sequence/sequence_logsumexp
  USES fold_blocks_exponentials reduce_column_exponentials reduce_narrow_exponentials reduce_wide_exponentials)
raglan_add_operator(sequence/sequence_softmax NEEDS raglan_softmax)
raglan_add_operator(sequence/sequence_cumsum
  USES block_totals block_totals_column scan_blocks scan_blocks_wide NEEDS raglan_running_sums)
raglan_add_operator(sequence/sequence_variance USES block_moments block_moments_column NEEDS raglan_variances)

foreach(name expand expand_as reverse positions enumerate)
  raglan_add_operator(rearrange/sequence_${name} NEEDS raglan_sequence_map)
endforeach()
raglan_add_operator(rearrange/sequence_pad NEEDS raglan_padding)
raglan_add_operator(rearrange/sequence_unpad NEEDS raglan_padding)
raglan_add_operator(rearrange/sequence_mask SCHEDULE row_moves)
raglan_add_operator(rearrange/sequence_concat)
raglan_add_operator(rearrange/sequence_slice)
raglan_add_operator(rearrange/sequence_reshape)
raglan_add_operator(rearrange/sequence_erase NEEDS raglan_ids)
raglan_add_operator(rearrange/sequence_scatter SCHEDULE ids KERNELS sequence_scatter CPU_KERNELS sequence_scatter_dense)
raglan_add_operator(rearrange/sequence_filter NEEDS raglan_ids)
raglan_add_operator(rearrange/sequence_gather SCHEDULE row_moves KERNELS locate_positions)
raglan_add_operator(rearrange/sequence_lengths)
raglan_add_operator(rearrange/sequence_truncate)

raglan_add_operator(sorting/sequence_sort USES rank_keys sort_keys take_sorted NEEDS raglan_sort)
raglan_add_operator(sorting/sequence_top_k USES least_keys NEEDS raglan_sort)
raglan_add_operator(sorting/top_k NEEDS raglan_axes raglan_sort)
raglan_add_operator(sorting/group_by NEEDS raglan_sort)
raglan_add_operator(sorting/scatter_pool NEEDS raglan_sort)

foreach(name lod_reset lod_append split_lod_tensor merge_lod_tensor)
  raglan_add_operator(lod_edit/${name})
endforeach()

raglan_add_operator(rank_table/lod_rank_table)
raglan_add_operator(rank_table/max_sequence_len)
raglan_add_operator(rank_table/reorder_lod_tensor_by_rank)
raglan_add_operator(rank_table/lod_tensor_to_array)
raglan_add_operator(rank_table/array_to_lod_tensor)
raglan_add_operator(rank_table/shrink_rnn_memory)

raglan_add_operator(layers/lookup_table)
raglan_add_operator(layers/embedding_bag NEEDS raglan_bags)
raglan_add_operator(layers/matmul NEEDS raglan_gemm)
raglan_add_operator(layers/fc NEEDS raglan_gemm)
raglan_add_operator(layers/sequence_conv NEEDS raglan_gemm)
raglan_add_operator(layers/row_conv SCHEDULE row_conv)

foreach(name lstm gru rnn dynamic_lstm dynamic_gru)
  raglan_add_operator(recurrent/${name} NEEDS raglan_rnn)
endforeach()

raglan_add_operator(attention/sequence_attention NEEDS raglan_attention)
raglan_add_operator(attention/rotary_embedding SCHEDULE rotary
  KERNELS rotary_embedding rotary_embedding_interleaved NEEDS raglan_sequence_map)

raglan_add_operator(normalize/softmax NEEDS raglan_axes raglan_softmax)
raglan_add_operator(normalize/log_softmax NEEDS raglan_axes raglan_softmax)
raglan_add_operator(normalize/layer_norm SCHEDULE norm KERNELS layer_norm CPU_KERNELS layer_norm_quick)
raglan_add_operator(normalize/rms_norm SCHEDULE norm KERNELS rms_norm CPU_KERNELS rms_norm_quick)
raglan_add_operator(normalize/l2_normalize SCHEDULE norm NEEDS raglan_axes)

raglan_add_operator(decoding/crf_decoding NEEDS raglan_viterbi)
raglan_add_operator(decoding/ctc_align NEEDS raglan_ids)
raglan_add_operator(decoding/linear_chain_crf USES crf_losses crf_step NEEDS raglan_crf)
raglan_add_operator(decoding/ctc_loss USES ctc_step NEEDS raglan_axes raglan_ctc raglan_softmax)
raglan_add_operator(decoding/edit_distance SCHEDULE edit_distance KERNELS add_edit_steps sweep_edit_table)

raglan_add_operator(dense/concat)
raglan_add_operator(dense/gather USES gather_planes NEEDS raglan_axes)
foreach(name sum mean max min)
  raglan_add_operator(dense/reduce_${name} NEEDS raglan_axes)
endforeach()
raglan_add_operator(dense/arg_max SCHEDULE elementwise NEEDS raglan_axes)

raglan_add_operator(views/reshape)
raglan_add_operator(views/slice)
raglan_add_operator(views/transpose)

# runtime/gradients/ calls these.
set(kernels abs clip elementwise_div elementwise_max elementwise_pow exp gelu gelu_by_tanh leaky_relu log relu sigmoid silu sqrt tanh)
list(TRANSFORM kernels APPEND _backward)
raglan_add_kernels(elementwise/gradients KERNELS ${kernels})
set_property(GLOBAL APPEND PROPERTY RAGLAN_GRADIENT_KERNELS ${kernels})
set(kernels l2_normalize_backward layer_norm_backward log_softmax_backward rms_norm_backward softmax_backward)
raglan_add_kernels(normalize/gradients SCHEDULE norm KERNELS ${kernels})
set_property(GLOBAL APPEND PROPERTY RAGLAN_GRADIENT_KERNELS ${kernels})

raglan_emit_interfaces(emit_interfaces)
