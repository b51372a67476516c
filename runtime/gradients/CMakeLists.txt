# The backward passes. They are linked like one operator, so a smaller library can leave them out, and a static
# link takes only those that a program calls.
get_property(groups GLOBAL PROPERTY RAGLAN_OPERATOR_GROUPS)
get_property(kernels GLOBAL PROPERTY RAGLAN_GRADIENT_KERNELS)
list(REMOVE_DUPLICATES groups)
list(TRANSFORM groups REPLACE "(.+)" "${RAGLAN_GENERATED}/entries/\\1_gradients.cpp" OUTPUT_VARIABLE entries)
# The generated functions only check and convert their arguments.
set_source_files_properties(${entries} PROPERTIES GENERATED TRUE COMPILE_OPTIONS $<$<CONFIG:Release>:-O1>)
file(GLOB sources CONFIGURE_DEPENDS *.cpp */*.cpp ../kernels/*/backward.cpp)

raglan_add_host_code(raglan_op_gradients SOURCES ${sources} ${entries} PRECOMPILED raglan_operator_headers
  KERNELS ${kernels} attention_bias_grad attention_numerators attention_score_grads biased_attention_numerators
          cell_backward cell_forward crf_scores_grad crf_step_back crf_transition_grad ctc_scores_grad ctc_step_back
          ctc_step_with_shares spread_rows tile_product
  NEEDS raglan_ctc)
# The generated code names the operators' own kernels, whose headers must be there first.
get_property(operators GLOBAL PROPERTY RAGLAN_OPERATOR_FILES)
list(TRANSFORM operators PREPEND raglan_op_)
add_dependencies(raglan_op_gradients ${operators})
set_property(GLOBAL APPEND PROPERTY RAGLAN_OPERATOR_FILES gradients)
