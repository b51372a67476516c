# The IR passes and the GPU back ends. The schedules and tests/passes/ link these without the rest.
file(GLOB sources CONFIGURE_DEPENDS passes/*.cpp gpu/*.cpp)
add_library(raglan_passes STATIC EXCLUDE_FROM_ALL ${sources})
raglan_halide_tool(raglan_passes)
target_link_libraries(raglan_passes PUBLIC raglan_strings)

# What every generator program links: its `main`, the compiler driver and the support code.
file(GLOB sources CONFIGURE_DEPENDS *.cpp ../support/*.cpp)
add_library(raglan_generator_kit STATIC EXCLUDE_FROM_ALL ${sources} ../kernels/elementwise/elementwise.cpp ../kernels/random/philox.cpp)
raglan_halide_tool(raglan_generator_kit)
target_link_libraries(raglan_generator_kit PUBLIC raglan_passes)
