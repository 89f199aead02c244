# Builds the C interface with cargo, and installs it as the CMake package Vicugna.
cmake_minimum_required(VERSION 3.21)
project(Vicugna VERSION 0.1.0 LANGUAGES C)

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(cmake/CargoLibrary.cmake)

add_cargo_library(vicugna_c "${PROJECT_SOURCE_DIR}/Cargo.toml")
get_target_property(library vicugna_c IMPORTED_LOCATION)
get_filename_component(VICUGNA_LIBRARY_NAME "${library}" NAME)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/Vicugna")
configure_package_config_file(cmake/VicugnaConfig.cmake.in VicugnaConfig.cmake
  INSTALL_DESTINATION "${package_folder}"
  PATH_VARS CMAKE_INSTALL_INCLUDEDIR CMAKE_INSTALL_LIBDIR)
write_basic_package_version_file(VicugnaConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(IMPORTED_RUNTIME_ARTIFACTS vicugna_c)
install(FILES include/vicugna.h TYPE INCLUDE)
install(FILES
  "${PROJECT_BINARY_DIR}/VicugnaConfig.cmake"
  "${PROJECT_BINARY_DIR}/VicugnaConfigVersion.cmake"
  cmake/CargoLibrary.cmake
  DESTINATION "${package_folder}")
