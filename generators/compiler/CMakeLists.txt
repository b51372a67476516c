# The IR passes and the GPU back ends. The schedules and tests/passes/ link these without the rest.
file(GLOB sources CONFIGURE_DEPENDS passes/*.cpp gpu/*.cpp)
add_library(raglan_passes STATIC EXCLUDE_FROM_ALL ${sources})
raglan_halide_tool(raglan_passes)
raglan_unity_build(raglan_passes)
target_link_libraries(raglan_passes PUBLIC raglan_strings)

# What every generator program links: its `main`, the compiler driver and the support code.
file(GLOB sources CONFIGURE_DEPENDS *.cpp)
file(GLOB support CONFIGURE_DEPENDS ../support/*.cpp ../kernels/elementwise/elementwise.cpp ../kernels/random/philox.cpp)
add_library(raglan_generator_kit STATIC EXCLUDE_FROM_ALL ${sources} ${support})
raglan_halide_tool(raglan_generator_kit)
raglan_unity_build(raglan_generator_kit)
# The support code compiles separately, so that an edit to it recompiles only the kernels that use it.
set_source_files_properties(${support} PROPERTIES SKIP_UNITY_BUILD_INCLUSION ON)
target_link_libraries(raglan_generator_kit PUBLIC raglan_passes)
