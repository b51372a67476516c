# Installs a relocatable package: every path in it is relative.

include(CMakePackageConfigHelpers)

set(package_dir "${CMAKE_INSTALL_LIBDIR}/cmake/Raglan")
install(TARGETS raglan raglan_gpu raglan_gpu_code raglan_shared raglan_public EXPORT Raglan)
install(DIRECTORY runtime/include/ bindings/c/include/ "${RAGLAN_GENERATED}/include/" TYPE INCLUDE
        FILES_MATCHING PATTERN *.h)
# dlpack.h goes beside the header that includes it, so that it cannot shadow the user's own copy.
install(FILES "${RAGLAN_DLPACK_INCLUDE_DIR}/dlpack/dlpack.h" DESTINATION "${CMAKE_INSTALL_INCLUDEDIR}/raglan/c/dlpack")
if(TARGET raglan_io)
  install(TARGETS raglan_io raglan_models EXPORT Raglan)
  install(DIRECTORY io/include/ models/include/ TYPE INCLUDE)
endif()
if(TARGET raglan_text)
  install(TARGETS raglan_text raglan_text_shared EXPORT Raglan)
  install(DIRECTORY text/include/ TYPE INCLUDE)
endif()
if(TARGET raglan_program)
  install(TARGETS raglan_program)
endif()

install(EXPORT Raglan NAMESPACE Raglan:: FILE RaglanTargets.cmake DESTINATION "${package_dir}")
write_basic_package_version_file(RaglanConfigVersion.cmake COMPATIBILITY AnyNewerVersion)
install(FILES cmake/RaglanConfig.cmake "${PROJECT_BINARY_DIR}/RaglanConfigVersion.cmake" DESTINATION "${package_dir}")

foreach(part INCLUDEDIR LIBDIR)
  file(RELATIVE_PATH pc_${part} "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_${part}}")
endforeach()
configure_file(cmake/raglan.pc.in raglan.pc @ONLY)
install(FILES "${PROJECT_BINARY_DIR}/raglan.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
if(TARGET raglan_text)
  # Debian has no static libzip. Only a program that reads tensor files needs it, so the others can do without.
  find_library(RAGLAN_ZIP_ARCHIVE libzip.a)
  set(pc_zip "")
  if(RAGLAN_ZIP_INCLUDE_DIR AND RAGLAN_ZIP_ARCHIVE)
    set(pc_zip " -lzip")
  endif()
  configure_file(cmake/raglan-text.pc.in raglan-text.pc @ONLY)
  install(FILES "${PROJECT_BINARY_DIR}/raglan-text.pc" DESTINATION "${CMAKE_INSTALL_LIBDIR}/pkgconfig")
endif()

add_custom_target(raglan_package)
add_dependencies(raglan_package raglan raglan_gpu_code raglan_shared)
foreach(part raglan_io raglan_models raglan_text raglan_text_shared raglan_program)
  if(TARGET ${part})
    add_dependencies(raglan_package ${part})
  endif()
endforeach()
