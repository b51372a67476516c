# Rules that compile a generator's source file into the static objects of its kernels.

if(CMAKE_SYSTEM_PROCESSOR MATCHES "aarch64|arm64")
  set(RAGLAN_ARCHITECTURE ARM)
  set(RAGLAN_ISAS neon)
else()
  set(RAGLAN_ARCHITECTURE X86)
  set(RAGLAN_ISAS avx512 avx2 sse41)
endif()
list(GET RAGLAN_ISAS -1 RAGLAN_BASE_ISA)
if(NOT RAGLAN_PORTABLE)
  set(RAGLAN_ISAS host)
endif()

# Checks the tuning databases, and merges the user's over Raglan's own.
set(RAGLAN_MERGED_TUNING "${RAGLAN_GENERATED}/merged.knobs")
function(raglan_merge_tuning)
  set(databases "${PROJECT_SOURCE_DIR}/schedules/tuning.ini")
  if(RAGLAN_TUNING)
    cmake_path(ABSOLUTE_PATH RAGLAN_TUNING BASE_DIRECTORY "${CMAKE_SOURCE_DIR}")
    if(NOT EXISTS "${RAGLAN_TUNING}")
      message(FATAL_ERROR "RAGLAN_TUNING is ${RAGLAN_TUNING}, but there is no such file")
    endif()
    list(APPEND databases "${RAGLAN_TUNING}")
  endif()
  if(RAGLAN_NATIVE_BUILD)
    raglan_import_tool(list_knobs)
  endif()
  # pip passes its own interpreter in Python_EXECUTABLE, which need not be on the PATH.
  find_program(RAGLAN_PYTHON NAMES ${Python_EXECUTABLE} python3 REQUIRED)
  set(tools "${PROJECT_SOURCE_DIR}/tools")
  add_custom_command(
    OUTPUT "${RAGLAN_MERGED_TUNING}"
    COMMAND "${CMAKE_COMMAND}" -E env "PYTHONPATH=${tools}"
            "${RAGLAN_PYTHON}" -B -m raglan_tune.database $<TARGET_FILE:list_knobs> "${RAGLAN_MERGED_TUNING}" ${databases}
    DEPENDS list_knobs "${tools}/raglan_tune/database.py" "${tools}/raglan_tune/space.py" ${databases}
    COMMENT "Checking the tuning database"
    VERBATIM)
  add_custom_target(raglan_tuning DEPENDS "${RAGLAN_MERGED_TUNING}")
  set_property(TARGET raglan_tuning PROPERTY RAGLAN_DATABASES ${databases})
endfunction()

# Adds the target GENERATOR_copy, for a copy of `generator` that is rewritten only when its bytes change. Kernels
# depend on the copy, so a generator that is rebuilt with the same bytes does not recompile its kernels.
function(raglan_copy_generator generator)
  set(copy "${RAGLAN_GENERATED}/generators/${generator}")
  add_custom_command(
    OUTPUT "${copy}"
    COMMAND "${CMAKE_COMMAND}" -E copy_if_different $<TARGET_FILE:${generator}> "${copy}"
    DEPENDS ${generator}
    COMMENT "Comparing ${generator} with its last build"
    VERBATIM)
  add_custom_target(${generator}_copy DEPENDS "${copy}")
endfunction()

# Adds the program `generator`, made from `source` and the libraries in the remaining arguments.
function(raglan_add_generator generator source)
  if(RAGLAN_NATIVE_BUILD)
    raglan_import_tool(${generator})
  else()
    add_executable(${generator} EXCLUDE_FROM_ALL ${source})
    raglan_halide_tool(${generator})
    target_link_libraries(${generator} PRIVATE ${ARGN})
    add_dependencies(raglan_tools ${generator})
  endif()
  raglan_copy_generator(${generator})
endfunction()

# Runs `generator` with the remaining arguments to make `outputs` for `device`, which is cpu or gpu. The
# outputs depend only on the knobs that this kernel reads. The knobs that the host reads are compiled
# separately, as raglan_knobs_KERNEL.
function(raglan_compile_kernel generator kernel device outputs)
  set(stem "${RAGLAN_GENERATED}/kernels/${kernel}")
  set(command ${generator} ${kernel} "${RAGLAN_GENERATED}/kernels" "--tuning=${RAGLAN_MERGED_TUNING}" ${ARGN})
  set(generator_dependencies ${generator}_copy "${RAGLAN_GENERATED}/generators/${generator}" "${RAGLAN_HALIDE_LIBRARY}")
  set(selected "${stem}.${device}.knobs")
  if(device STREQUAL cpu)
    list(APPEND selected "${stem}.knobs.cpp")
    add_library(raglan_knobs_${kernel} OBJECT EXCLUDE_FROM_ALL "${stem}.knobs.cpp")
    target_include_directories(raglan_knobs_${kernel} PRIVATE "${PROJECT_SOURCE_DIR}")
    add_dependencies(raglan_knobs_${kernel} raglan_tuning)
  endif()
  add_custom_command(
    OUTPUT ${selected}
    COMMAND ${command} --select
    DEPENDS ${generator_dependencies} raglan_tuning "${RAGLAN_MERGED_TUNING}"
    COMMENT "Selecting the knobs of ${kernel} for the ${device}"
    VERBATIM)
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${command} $<$<BOOL:${RAGLAN_LISTINGS}>:--listing>
    DEPENDS ${generator_dependencies} "${stem}.${device}.knobs"
    COMMENT "Compiling the kernel ${kernel} for the ${device}"
    COMMAND_EXPAND_LISTS VERBATIM)
  set_property(GLOBAL APPEND PROPERTY RAGLAN_GENERATORS_${device} "\"${kernel}\": \"$<TARGET_FILE:${generator}>\"")
endfunction()

# raglan_add_kernels(FOLDER/NAME [SCHEDULE family] [LIBRARIES library...] [KERNELS kernel...] [CPU_KERNELS kernel...]
#                    [GPU_KERNELS kernel...] [X86_ISAS isa...] [ARM_ISAS isa...])
#
# Builds the generator program FOLDER/NAME.cpp, and with it the kernels. Each kernel gets a target raglan_kernel_KERNEL for
# its header and its CPU code; the GPU code is listed in the property RAGLAN_GPU_KERNELS. A later call may name the same
# generator, to build more of its kernels for other instruction sets. Only the first call's SCHEDULE and LIBRARIES count.
#   SCHEDULE     the folder under schedules/ that the generator uses, if that is not FOLDER
#   LIBRARIES    other libraries that the generator links
#   KERNELS      kernels with both a CPU and a GPU schedule. CPU_KERNELS and GPU_KERNELS have only one
#   X86_ISAS, ARM_ISAS
#                the instruction sets to build for, best first, in place of RAGLAN_ISAS. They apply even if the
#                build is not portable. generators/compiler/isas.cpp lists the names
function(raglan_add_kernels path)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" SCHEDULE "LIBRARIES;KERNELS;CPU_KERNELS;GPU_KERNELS;X86_ISAS;ARM_ISAS")
  if(NOT arg_SCHEDULE)
    cmake_path(GET path PARENT_PATH arg_SCHEDULE)
  endif()
  set(isas ${RAGLAN_ISAS})
  if(arg_${RAGLAN_ARCHITECTURE}_ISAS)
    set(isas ${arg_${RAGLAN_ARCHITECTURE}_ISAS})
  endif()
  string(REPLACE / _ generator generate_${path})
  if(NOT TARGET ${generator})
    raglan_add_generator(${generator} ${path}.cpp ${arg_LIBRARIES} raglan_generator_kit raglan_schedule_${arg_SCHEDULE})
  endif()

  list(TRANSFORM isas PREPEND --isa= OUTPUT_VARIABLE flags)
  list(APPEND flags ${RAGLAN_KERNEL_CHECKS})
  foreach(kernel IN LISTS arg_KERNELS arg_CPU_KERNELS arg_GPU_KERNELS)
    set(stem "${RAGLAN_GENERATED}/kernels/${kernel}")
    if(kernel IN_LIST arg_GPU_KERNELS)
      raglan_compile_kernel(${generator} ${kernel} gpu "${stem}.gpu.o;${stem}.h" --gpu-host=${RAGLAN_BASE_ISA} --header=gpu)
      add_custom_target(raglan_kernel_${kernel} DEPENDS "${stem}.gpu.o" "${stem}.h")
    else()
      set(backends cpu)
      if(kernel IN_LIST arg_KERNELS)
        set(backends both)
        raglan_compile_kernel(${generator} ${kernel} gpu "${stem}.gpu.o" --gpu-host=${RAGLAN_BASE_ISA})
        add_custom_target(raglan_gpu_kernel_${kernel} DEPENDS "${stem}.gpu.o")
      endif()
      list(TRANSFORM isas REPLACE "(.+)" "${stem}.\\1.o" OUTPUT_VARIABLE objects)
      raglan_compile_kernel(${generator} ${kernel} cpu "${objects};${stem}.h" ${flags} --header=${backends})
      add_custom_target(raglan_kernel_${kernel} DEPENDS ${objects} "${stem}.h")
      list(JOIN isas "\", \"" names)
      set_property(GLOBAL APPEND PROPERTY RAGLAN_KERNEL_ISAS "\"${kernel}\": [\"${names}\"]")
      add_dependencies(raglan_kernel_${kernel} raglan_knobs_${kernel})
      set_target_properties(raglan_kernel_${kernel} PROPERTIES
        RAGLAN_OBJECTS "${objects};$<TARGET_OBJECTS:raglan_knobs_${kernel}>")
    endif()
  endforeach()
  set_property(GLOBAL APPEND PROPERTY RAGLAN_GPU_KERNELS ${arg_KERNELS} ${arg_GPU_KERNELS})
endfunction()
