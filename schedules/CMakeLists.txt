add_library(raglan_schedule_kit STATIC EXCLUDE_FROM_ALL ladder.cpp prefetch.cpp)
raglan_halide_tool(raglan_schedule_kit)

# A library for each family, so that editing a schedule recompiles only its own kernels.
foreach(family copy elementwise flat_reduce projection random row_moves segment_reduce softmax)
  add_library(raglan_schedule_${family} STATIC EXCLUDE_FROM_ALL ${family}/cpu.cpp)
  raglan_halide_tool(raglan_schedule_${family})
  target_link_libraries(raglan_schedule_${family} PRIVATE raglan_schedule_kit)
endforeach()
