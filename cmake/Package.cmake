# The program and examples are the component "runtime"; the library is "development".

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

install(TARGETS nijimi COMPONENT runtime)
set(example_folder ${CMAKE_INSTALL_DATADIR}/nijimi/examples)
foreach(example IN LISTS examples)
  cmake_path(GET example PARENT_PATH folder)
  install(FILES examples/${example} DESTINATION ${example_folder}/${folder} COMPONENT runtime)
endforeach()
install(DIRECTORY examples/library examples/python examples/verification
  DESTINATION ${example_folder} COMPONENT runtime
  FILES_MATCHING PATTERN *.toml PATTERN *.cpp PATTERN CMakeLists.txt PATTERN *.py)
install(DIRECTORY docs DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime)
install(FILES README.md CHANGELOG.md LICENSE DESTINATION ${CMAKE_INSTALL_DOCDIR} COMPONENT runtime)

set(library_folder ${CMAKE_INSTALL_LIBDIR}/nijimi)
set(config_folder ${CMAKE_INSTALL_LIBDIR}/cmake/nijimi)
get_property(layers GLOBAL PROPERTY nijimi_layers)
install(TARGETS ${layers} nijimi_kokkos
  EXPORT nijimi ARCHIVE DESTINATION ${library_folder} COMPONENT development)
install(FILES core/api/nijimi/nijimi.hpp core/api/nijimi/simulation.hpp
  ${PROJECT_BINARY_DIR}/core/api/nijimi/backend.hpp
  DESTINATION ${CMAKE_INSTALL_INCLUDEDIR}/nijimi COMPONENT development)
install(EXPORT nijimi NAMESPACE nijimi:: FILE Targets.cmake
  DESTINATION ${config_folder} COMPONENT development)

# A Kokkos that scripts/build made lives in the checkout, so it goes along with the library.
cmake_path(IS_PREFIX own_kokkos ${Kokkos_DIR} NORMALIZE uses_own_kokkos)
if(uses_own_kokkos)
  install(DIRECTORY ${own_kokkos}/ DESTINATION ${library_folder}/kokkos
    USE_SOURCE_PERMISSIONS COMPONENT development)
  set(kokkos_hints "\${CMAKE_CURRENT_LIST_DIR}/../../nijimi/kokkos")
else()
  set(kokkos_hints "${Kokkos_DIR} ${KokkosKernels_DIR}")
endif()
configure_file(cmake/nijimiConfig.cmake.in nijimiConfig.cmake @ONLY)
write_basic_package_version_file(nijimiConfigVersion.cmake COMPATIBILITY SameMinorVersion)
install(FILES ${PROJECT_BINARY_DIR}/nijimiConfig.cmake
  ${PROJECT_BINARY_DIR}/nijimiConfigVersion.cmake cmake/Libraries.cmake
  DESTINATION ${config_folder} COMPONENT development)

set(CPACK_GENERATOR DEB TGZ)
set(CPACK_PACKAGE_CONTACT "The nijimi maintainers")
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "Diffusion, heat, floods and weather on structured grids")
set(CPACK_INSTALL_CMAKE_PROJECTS "${PROJECT_BINARY_DIR};nijimi;runtime;/")
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SECTION science)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_DEPENDS "fonts-noto-core, fonts-noto-cjk")
# A package must run on other machines than the one that built it.
if(NIJIMI_CPU_ARCH STREQUAL "x86-64-v3")
  include(CPack)
endif()
