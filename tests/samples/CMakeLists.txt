# The contract tests, the fuzzers and the benchmarks build their operator calls with this library.
add_library(raglan_samples STATIC EXCLUDE_FROM_ALL sample.cpp variants.cpp)
target_link_libraries(raglan_samples PUBLIC raglan_registry raglan_emitter)

add_library(raglan_allocation_tracker OBJECT EXCLUDE_FROM_ALL allocation_tracker.cpp)
target_link_libraries(raglan_allocation_tracker PUBLIC raglan_internals)

add_executable(emit_c_calls EXCLUDE_FROM_ALL emit_c_calls.cpp)
raglan_build_tool(emit_c_calls)
target_link_libraries(emit_c_calls PRIVATE raglan_emitter)
add_custom_command(
  OUTPUT "${RAGLAN_GENERATED}/c_calls.cpp"
  COMMAND emit_c_calls "${RAGLAN_GENERATED}/c_calls.cpp"
  DEPENDS emit_c_calls
  COMMENT "Writing the calls of the C interface"
  VERBATIM)
add_library(raglan_c_calls STATIC EXCLUDE_FROM_ALL c_call.cpp "${RAGLAN_GENERATED}/c_calls.cpp")
target_link_libraries(raglan_c_calls PUBLIC raglan_samples)
set_source_files_properties("${RAGLAN_GENERATED}/c_calls.cpp" PROPERTIES COMPILE_OPTIONS -O0)
