# What every generator program links: its `main`, the lowering passes, the GPU back ends and the support code.
file(GLOB_RECURSE sources CONFIGURE_DEPENDS *.cpp ../support/*.cpp)
add_library(raglan_generator_kit STATIC EXCLUDE_FROM_ALL ${sources} ../kernels/elementwise/elementwise.cpp ../kernels/random/philox.cpp)
raglan_halide_tool(raglan_generator_kit)
target_link_libraries(raglan_generator_kit PUBLIC raglan_text PRIVATE raglan_tuning_database)
