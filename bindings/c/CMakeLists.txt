# An operator's own C functions are generated into its entry file.
raglan_add_host_code(raglan_c_handles SOURCES ../dlpack.cpp arguments.cpp context.cpp handles.cpp)
target_sources(raglan_op_layers PRIVATE layers.cpp)
target_sources(raglan_op_initialize PRIVATE "${RAGLAN_GENERATED}/c_initializers.cpp")
target_sources(raglan_op_precisions PRIVATE precision.cpp)
