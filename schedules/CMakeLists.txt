add_library(raglan_tuning_database STATIC EXCLUDE_FROM_ALL tuning/database.cpp)
add_executable(merge_tuning EXCLUDE_FROM_ALL tuning/main.cpp)
raglan_build_tool(raglan_tuning_database)
raglan_build_tool(merge_tuning)
target_link_libraries(merge_tuning PRIVATE raglan_tuning_database)
add_dependencies(raglan_tools merge_tuning)

add_library(raglan_schedule_kit STATIC EXCLUDE_FROM_ALL grid.cpp ladder.cpp prefetch.cpp wide.cpp)
raglan_halide_tool(raglan_schedule_kit)

# A library for each family, so that editing a schedule recompiles only its own kernels.
foreach(family attention bags cell copy elementwise flat_reduce ids look_ahead norm product projection random row_moves
               segment_reduce softmax viterbi)
  file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
  add_library(raglan_schedule_${family} STATIC EXCLUDE_FROM_ALL ${sources})
  raglan_halide_tool(raglan_schedule_${family})
  target_link_libraries(raglan_schedule_${family} PRIVATE raglan_schedule_kit)
endforeach()
