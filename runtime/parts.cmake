# Host code that several operators share, beyond the core. It is read after the shared kernels and before the operators.
set(here "${CMAKE_CURRENT_LIST_DIR}")

raglan_add_host_code(raglan_axes SOURCES ${here}/ops/along_axis.cpp)
raglan_add_host_code(raglan_padding SOURCES ${here}/launch/padding.cpp)
raglan_add_host_code(raglan_selection SOURCES ${here}/launch/selection.cpp KERNELS mark_rows)
raglan_add_host_code(raglan_softmax SOURCES ${here}/launch/softmax.cpp KERNELS softmax_totals softmax_weights)
raglan_add_host_code(raglan_spread SOURCES ${here}/launch/spread.cpp KERNELS spread_column spread_rows)
raglan_add_host_code(raglan_products
  SOURCES ${here}/launch/affine.cpp ${here}/launch/matrix.cpp ${here}/launch/product.cpp ${here}/launch/tiles.cpp
          ${here}/launch/widened.cpp
  KERNELS convert_halves multiply_tiles)

file(GLOB sources CONFIGURE_DEPENDS ${here}/recurrent/*.cpp)
raglan_add_host_code(raglan_recurrence SOURCES ${sources} KERNELS update_state NEEDS raglan_products)

# The prepared layers have no declaration, but are linked like operators.
file(GLOB sources CONFIGURE_DEPENDS ${here}/layers/*.cpp)
raglan_add_host_code(raglan_op_layers SOURCES ${sources} NEEDS raglan_recurrence)
set_property(GLOBAL APPEND PROPERTY RAGLAN_UNITS layers)
