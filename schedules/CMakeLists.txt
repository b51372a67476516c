add_library(raglan_schedule_kit STATIC EXCLUDE_FROM_ALL grid.cpp ladder.cpp prefetch.cpp wide.cpp)
raglan_halide_tool(raglan_schedule_kit)

# A library for each family, so that editing a schedule recompiles only its own kernels.
foreach(family cell copy elementwise flat_reduce look_ahead product projection random row_moves segment_reduce softmax)
  file(GLOB sources CONFIGURE_DEPENDS ${family}/*.cpp)
  add_library(raglan_schedule_${family} STATIC EXCLUDE_FROM_ALL ${sources})
  raglan_halide_tool(raglan_schedule_${family})
  target_link_libraries(raglan_schedule_${family} PRIVATE raglan_schedule_kit)
endforeach()
