# Rules that build the library from operator declarations and host code.

# raglan_library_code(target [headers])
#
# Applies the settings for the library's own C++. Parsing headers would dominate compile time, so `target`
# reuses the precompiled headers of the target `headers`, by default the standard library's.
function(raglan_library_code target)
  raglan_library_flags(${target})
  set(headers ${ARGN} raglan_standard_headers)
  list(GET headers 0 headers)
  target_precompile_headers(${target} REUSE_FROM ${headers})
endfunction()

# For code that only reads settings and calls operators, whose size matters more than its speed.
function(raglan_small_library_code target)
  raglan_library_flags(${target})
  target_compile_options(${target} PRIVATE $<$<CONFIG:Release>:-Os>)
endfunction()

function(raglan_library_flags target)
  target_link_libraries(${target} PRIVATE raglan_internals)
  # Kernels take their arguments as a struct, and an omitted argument must not silently become 0.
  target_compile_options(${target} PRIVATE
    -ffunction-sections -fdata-sections -fno-semantic-interposition -Werror=missing-field-initializers)
  set_target_properties(${target} PROPERTIES
    POSITION_INDEPENDENT_CODE ON CXX_VISIBILITY_PRESET hidden VISIBILITY_INLINES_HIDDEN ON)
endfunction()

function(raglan_precompile target)
  file(CONFIGURE OUTPUT "${RAGLAN_GENERATED}/${target}.cpp" CONTENT "")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL "${RAGLAN_GENERATED}/${target}.cpp")
  raglan_library_flags(${target})
  target_precompile_headers(${target} PRIVATE
    <algorithm> <array> <cmath> <functional> <map> <memory> <optional> <span> <string> <variant> <vector> ${ARGN})
endfunction()

raglan_precompile(raglan_standard_headers)
raglan_precompile(raglan_operator_headers
  <bindings/c/arguments.h> <runtime/core/checks.h> <runtime/core/outputs.h> <runtime/dispatch/launch.h> <runtime/ops/common/host.h>)

# raglan_add_host_code(target SOURCES file... KERNELS kernel... NEEDS part... [PRECOMPILED headers])
#
# Adds a part of the library. The target's RAGLAN_OBJECTS property lists its own object files, and the object
# files of its KERNELS and of the parts that it NEEDS.
function(raglan_add_host_code target)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" PRECOMPILED "SOURCES;KERNELS;NEEDS")
  add_library(${target} OBJECT EXCLUDE_FROM_ALL ${arg_SOURCES})
  raglan_library_code(${target} ${arg_PRECOMPILED})
  set(all $<TARGET_OBJECTS:${target}>)
  list(TRANSFORM arg_KERNELS PREPEND raglan_kernel_)
  foreach(part IN LISTS arg_KERNELS arg_NEEDS)
    add_dependencies(${target} ${part})
    get_target_property(objects ${part} RAGLAN_OBJECTS)
    list(APPEND all ${objects})
  endforeach()
  list(REMOVE_DUPLICATES all)
  set_target_properties(${target} PROPERTIES RAGLAN_OBJECTS "${all}")
endfunction()

# raglan_add_operator(GROUP/NAME [OPERATORS op...] [SCHEDULE family] [KERNELS kernel...] [CPU_KERNELS kernel...]
#                     [GPU_KERNELS kernel...] [USES kernel...] [SOURCES file...] [NEEDS part...] [X86_ISAS isa...])
#
# Adds the operators that generators/ops/GROUP/NAME.op.h declares. Their host code is runtime/ops/NAME.cpp, unless their
# form is `elementwise`.
#   OPERATORS    their names, if there are several
#   SCHEDULE     the folder under schedules/ that generators/ops/GROUP/NAME.cpp uses, if that file exists
#   KERNELS      that file's kernels, as for raglan_add_kernels. By default, one named after each operator
#   CPU_KERNELS
#   GPU_KERNELS
#   X86_ISAS
#   USES         shared kernels that the host file calls itself, or that are tuned on its workloads
#   SOURCES      more host files, under runtime/
#   NEEDS        shared host code beyond the core, from runtime/kernels/CMakeLists.txt
function(raglan_add_operator path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SCHEDULE "OPERATORS;KERNELS;CPU_KERNELS;GPU_KERNELS;USES;SOURCES;NEEDS;X86_ISAS")
  cmake_path(GET path FILENAME name)
  cmake_path(GET path PARENT_PATH group)
  if(NOT arg_OPERATORS)
    set(arg_OPERATORS ${name})
  endif()
  set(kernels ${arg_KERNELS})
  if(arg_SCHEDULE)
    if(NOT arg_KERNELS AND NOT arg_CPU_KERNELS AND NOT arg_GPU_KERNELS)
      set(kernels ${arg_OPERATORS})
    endif()
    raglan_add_kernels(${path} SCHEDULE ${arg_SCHEDULE}
      KERNELS ${kernels} CPU_KERNELS ${arg_CPU_KERNELS} GPU_KERNELS ${arg_GPU_KERNELS} X86_ISAS ${arg_X86_ISAS})
  endif()

  list(TRANSFORM arg_OPERATORS REPLACE "(.+)" "${RAGLAN_GENERATED}/entries/\\1_entry.cpp" OUTPUT_VARIABLE entries)
  list(TRANSFORM arg_OPERATORS REPLACE "(.+)" "${RAGLAN_GENERATED}/include/raglan/ops/\\1.h" OUTPUT_VARIABLE headers)
  list(TRANSFORM arg_OPERATORS REPLACE "(.+)" "${RAGLAN_GENERATED}/include/raglan/c/\\1.h" OUTPUT_VARIABLE c_headers)
  list(TRANSFORM arg_SOURCES PREPEND "${PROJECT_SOURCE_DIR}/runtime/")
  file(GLOB host CONFIGURE_DEPENDS "${PROJECT_SOURCE_DIR}/runtime/ops/${name}.cpp")
  raglan_add_host_code(raglan_op_${name} SOURCES ${host} ${arg_SOURCES} ${entries} PRECOMPILED raglan_operator_headers
    KERNELS ${kernels} ${arg_CPU_KERNELS} ${arg_USES} NEEDS raglan_core ${arg_NEEDS})
  # An operator compiles as one unit with its host code. Operators that share a file compile separately, so
  # that each can be linked without the others.
  if(arg_OPERATORS STREQUAL name AND NOT arg_SOURCES)
    raglan_unity_build(raglan_op_${name})
  endif()

  list(JOIN arg_OPERATORS ", &" addresses)
  list(APPEND kernels ${arg_CPU_KERNELS} ${arg_GPU_KERNELS} ${arg_USES})
  list(TRANSFORM kernels REPLACE "(.+)" "\"\\1\"")
  list(JOIN kernels ", " kernels)
  set_property(GLOBAL APPEND PROPERTY RAGLAN_OPERATOR_FILES ${name})
  set_property(GLOBAL APPEND PROPERTY RAGLAN_OPERATOR_GROUPS ${group})
  set_property(GLOBAL APPEND PROPERTY RAGLAN_EMITTED ${entries} ${headers} ${c_headers} "${RAGLAN_GENERATED}/host/${name}.h")
  set_property(GLOBAL APPEND_STRING PROPERTY RAGLAN_CATALOG_INCLUDES "#include \"generators/ops/${path}.op.h\"\n")
  set_property(GLOBAL APPEND_STRING PROPERTY RAGLAN_CATALOG "      {\"${group}\", \"${name}\", {&${addresses}}, {${kernels}}},\n")
endfunction()

# Runs the emitter over the operators that have been added.
function(raglan_emit_interfaces emitter)
  get_property(includes GLOBAL PROPERTY RAGLAN_CATALOG_INCLUDES)
  get_property(units GLOBAL PROPERTY RAGLAN_CATALOG)
  configure_file("${PROJECT_SOURCE_DIR}/generators/interface/schema/catalog.cpp.in" "${RAGLAN_GENERATED}/catalog.cpp" @ONLY)

  get_property(emitted GLOBAL PROPERTY RAGLAN_EMITTED)
  foreach(file include/raglan/choices.h include/raglan/initializers.h include/raglan/ops.h host/initializers.h
               include/raglan/c/choices.h include/raglan/c/initializers.h include/raglan/c/ops.h c_initializers.cpp
               python/operators.cpp python/_ops.py python/_ops.pyi python/_initializers.py operators.cpp help.cpp
               python/gradients.cpp python/gradients.py python/gradients.pyi python/torch/_functions.py)
    list(APPEND emitted "${RAGLAN_GENERATED}/${file}")
  endforeach()
  get_property(groups GLOBAL PROPERTY RAGLAN_OPERATOR_GROUPS)
  list(REMOVE_DUPLICATES groups)
  foreach(group IN LISTS groups)
    list(APPEND emitted "${RAGLAN_GENERATED}/host/${group}_gradients.h" "${RAGLAN_GENERATED}/entries/${group}_gradients.cpp")
  endforeach()
  add_custom_command(
    OUTPUT ${emitted}
    COMMAND ${emitter} "${RAGLAN_GENERATED}"
    DEPENDS ${emitter}
    COMMENT "Writing the interfaces from the declarations"
    VERBATIM)
  add_custom_target(raglan_interfaces DEPENDS ${emitted})
endfunction()

# raglan_add_library(target STATIC|SHARED NAME...)
#
# Adds a library that holds the core and the named operators. The full library is built this way. A smaller
# library lets an example build without waiting for kernels that it never calls.
function(raglan_add_library target type)
  add_library(${target} ${type} EXCLUDE_FROM_ALL)
  list(TRANSFORM ARGN PREPEND raglan_op_ OUTPUT_VARIABLE parts)
  foreach(part raglan_core raglan_c_handles ${parts})
    get_target_property(objects ${part} RAGLAN_OBJECTS)
    target_sources(${target} PRIVATE ${objects})
    add_dependencies(${target} ${part})
  endforeach()
  set_target_properties(${target} PROPERTIES LINKER_LANGUAGE CXX)
  target_link_libraries(${target} PUBLIC raglan_public)
endfunction()
