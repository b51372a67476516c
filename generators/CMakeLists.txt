add_subdirectory(emitter)
if(NOT RAGLAN_NATIVE_BUILD)
  file(GLOB sources CONFIGURE_DEPENDS driver/*.cpp gpu/*.cpp kernel/*.cpp numerics/*.cpp)
  add_library(raglan_generator_kit STATIC EXCLUDE_FROM_ALL ${sources})
  raglan_halide_tool(raglan_generator_kit)
  target_link_libraries(raglan_generator_kit PRIVATE raglan_tuning_database)
endif()
raglan_merge_tuning()

# Kernels that several operators share.
raglan_add_kernels(recurrent/step_in_blocks SCHEDULE product GPU_KERNELS keep_final_states step_in_blocks)
raglan_add_kernels(recurrent/update_state SCHEDULE cell CPU_KERNELS update_state)
raglan_add_kernels(shared/block_reduce SCHEDULE flat_reduce
  GPU_KERNELS first_in_range judge_finds norm_factor squares_of_blocks)
raglan_add_kernels(shared/convert_halves SCHEDULE elementwise KERNELS convert_halves)
raglan_add_kernels(shared/copy SCHEDULE copy KERNELS copy GPU_KERNELS fill_words)
raglan_add_kernels(shared/flat_reduce SCHEDULE flat_reduce CPU_KERNELS count_in_range sum_of_squares)
raglan_add_kernels(shared/mark_rows SCHEDULE ids KERNELS mark_rows)
raglan_add_kernels(shared/product SCHEDULE product CPU_KERNELS multiply_tiles)
raglan_add_kernels(shared/product_in_blocks SCHEDULE product GPU_KERNELS convolve_in_blocks multiply_in_blocks)
raglan_add_kernels(shared/row_moves SCHEDULE row_moves
  KERNELS gather_planes gather_rows scatter_rows CPU_KERNELS copy_runs move_steps GPU_KERNELS locate_rows)
set(pooling fold_blocks reduce_column reduce_narrow reduce_wide)
list(TRANSFORM pooling APPEND _exponentials OUTPUT_VARIABLE exponentials)
raglan_add_kernels(shared/segment_reduce SCHEDULE segment_reduce CPU_KERNELS ${pooling} ${exponentials})
raglan_add_kernels(shared/softmax SCHEDULE softmax CPU_KERNELS softmax_totals softmax_weights)
raglan_add_kernels(shared/softmax_in_teams SCHEDULE segment_reduce GPU_KERNELS softmax_team_weights softmax_team_totals)
raglan_add_kernels(shared/spread_rows SCHEDULE row_moves CPU_KERNELS spread_column spread_rows GPU_KERNELS spread_by_owner)
raglan_add_kernels(shared/team_reduce SCHEDULE segment_reduce GPU_KERNELS reduce_in_teams)

include(../runtime/parts.cmake)

raglan_add_operator(fill/fill)
raglan_add_operator(fill/fill_constant)
raglan_add_operator(fill/fill_constant_batch_size_like)
raglan_add_operator(fill/full)

raglan_add_kernels(init/bilinear SCHEDULE elementwise KERNELS bilinear)
raglan_add_kernels(init/projection SCHEDULE projection CPU_KERNELS remove_projections)
raglan_add_kernels(init/random SCHEDULE random KERNELS draw CPU_KERNELS redraw GPU_KERNELS draw_until_accepted)
raglan_add_operator(init/initialize USES bilinear draw redraw remove_projections sum_of_squares
  SOURCES init/bilinear.cpp init/constants.cpp init/custom.cpp init/draws.cpp init/fused_rnn.cpp init/kind.cpp
          init/mixed.cpp init/orthogonal.cpp init/truncated_normal.cpp)

raglan_add_operator(elementwise/arithmetic SCHEDULE elementwise
  OPERATORS elementwise_add elementwise_sub elementwise_mul elementwise_max elementwise_min)
raglan_add_operator(elementwise/division SCHEDULE elementwise
  OPERATORS elementwise_div elementwise_floordiv elementwise_mod)
raglan_add_operator(elementwise/elementwise_pow SCHEDULE elementwise)
raglan_add_operator(elementwise/unary SCHEDULE elementwise OPERATORS relu abs sigmoid tanh exp log sqrt)
raglan_add_operator(elementwise/cast SCHEDULE elementwise)
raglan_add_operator(elementwise/clip SCHEDULE elementwise)
raglan_add_operator(elementwise/clip_by_norm SCHEDULE elementwise
  CPU_KERNELS clip_by_norm GPU_KERNELS rescale USES sum_of_squares)
raglan_add_operator(elementwise/gelu SCHEDULE elementwise KERNELS gelu gelu_by_tanh)
raglan_add_operator(elementwise/leaky_relu SCHEDULE elementwise)
raglan_add_operator(elementwise/scale SCHEDULE elementwise)

raglan_add_operator(sequence/sequence_pool)
raglan_add_operator(sequence/sequence_first_step)
raglan_add_operator(sequence/sequence_last_step)
raglan_add_operator(sequence/sequence_logsumexp USES ${exponentials})
raglan_add_operator(sequence/sequence_softmax NEEDS raglan_softmax)

foreach(name expand expand_as reverse positions enumerate)
  raglan_add_operator(rearrange/sequence_${name} NEEDS raglan_spread)
endforeach()
raglan_add_operator(rearrange/sequence_pad NEEDS raglan_padding)
raglan_add_operator(rearrange/sequence_unpad NEEDS raglan_padding)
raglan_add_operator(rearrange/sequence_mask SCHEDULE row_moves)
raglan_add_operator(rearrange/sequence_concat)
raglan_add_operator(rearrange/sequence_slice)
raglan_add_operator(rearrange/sequence_reshape)
raglan_add_operator(rearrange/sequence_erase NEEDS raglan_selection)
raglan_add_operator(rearrange/sequence_scatter SCHEDULE ids)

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
raglan_add_kernels(layers/bags_in_teams SCHEDULE segment_reduce GPU_KERNELS bags_in_teams)
raglan_add_operator(layers/embedding_bag SCHEDULE bags CPU_KERNELS reduce_bags SOURCES launch/bags.cpp NEEDS raglan_selection)
raglan_add_operator(layers/matmul NEEDS raglan_products)
raglan_add_operator(layers/fc NEEDS raglan_products)
raglan_add_operator(layers/sequence_conv NEEDS raglan_products)
raglan_add_operator(layers/row_conv SCHEDULE look_ahead)

foreach(name lstm gru rnn dynamic_lstm dynamic_gru)
  raglan_add_operator(recurrent/${name} NEEDS raglan_recurrence)
endforeach()

raglan_add_kernels(attention/attention_in_blocks SCHEDULE attention GPU_KERNELS attend_in_blocks)
raglan_add_operator(attention/sequence_attention SCHEDULE attention CPU_KERNELS attend
  SOURCES launch/attention.cpp NEEDS raglan_products)

raglan_add_operator(normalize/softmax NEEDS raglan_axes raglan_softmax)
raglan_add_operator(normalize/log_softmax NEEDS raglan_axes raglan_softmax)
raglan_add_operator(normalize/layer_norm SCHEDULE norm)
raglan_add_operator(normalize/l2_normalize SCHEDULE norm NEEDS raglan_axes)

raglan_add_operator(decoding/crf_decoding SCHEDULE viterbi KERNELS viterbi_step viterbi_trace SOURCES launch/viterbi.cpp)
raglan_add_operator(decoding/ctc_align NEEDS raglan_selection)

raglan_add_operator(dense/concat)
raglan_add_operator(dense/gather USES gather_planes NEEDS raglan_axes)
foreach(name sum mean max)
  raglan_add_operator(dense/reduce_${name} NEEDS raglan_axes)
endforeach()
raglan_add_operator(dense/arg_max SCHEDULE elementwise NEEDS raglan_axes)

raglan_add_operator(views/reshape)
raglan_add_operator(views/slice)
raglan_add_operator(views/transpose)

raglan_emit_interfaces(emit_interfaces)
if(RAGLAN_NATIVE_BUILD)
  raglan_build_native_tools()
endif()
