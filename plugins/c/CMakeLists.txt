# Builds the shared and the static library with cargo, and installs them as the CMake package "fourfold".
cmake_minimum_required(VERSION 3.21)
project(fourfold VERSION 0.2.0 LANGUAGES C)
include(CMakePackageConfigHelpers)
include(GNUInstallDirs)

set(FOURFOLD_PROFILE release CACHE STRING "Cargo's profile: release or dev")
set(FOURFOLD_TARGET_DIR "${CMAKE_CURRENT_BINARY_DIR}/target" CACHE PATH "Where cargo builds")
find_program(CARGO cargo REQUIRED)
string(REGEX REPLACE "^dev$" debug profile_folder "${FOURFOLD_PROFILE}")
set(built "${FOURFOLD_TARGET_DIR}/${profile_folder}")
set(shared "${CMAKE_SHARED_LIBRARY_PREFIX}fourfold_c${CMAKE_SHARED_LIBRARY_SUFFIX}")
set(static "${CMAKE_STATIC_LIBRARY_PREFIX}fourfold_c${CMAKE_STATIC_LIBRARY_SUFFIX}")
set(shared_folder "${CMAKE_INSTALL_LIBDIR}")

# The library's own name lets a program find it wherever it is installed. The static one needs what Rust and wgpu link to.
if(WIN32)
  set(shared fourfold_c.dll)
  set(shared_folder "${CMAKE_INSTALL_BINDIR}")
  set(import "${CMAKE_IMPORT_LIBRARY_PREFIX}fourfold_c.dll${CMAKE_STATIC_LIBRARY_SUFFIX}")
  set(system_libraries advapi32 bcrypt dbghelp gdi32 kernel32 ntdll ole32 oleaut32 opengl32 runtimeobject user32 userenv ws2_32)
  install(FILES "${built}/${import}" TYPE LIB)
elseif(APPLE)
  set(own_name "-Clink-arg=-Wl,-install_name,@rpath/${shared}")
  set(system_libraries objc "-framework CoreGraphics" "-framework Foundation" "-framework Metal" "-framework QuartzCore")
else()
  set(own_name "-Clink-arg=-Wl,-soname,${shared}")
  set(system_libraries dl m pthread)
endif()

add_custom_target(libraries ALL
  COMMAND "${CARGO}" rustc --locked --lib --crate-type cdylib,staticlib --profile "${FOURFOLD_PROFILE}"
          --target-dir "${FOURFOLD_TARGET_DIR}" -- ${own_name}
  WORKING_DIRECTORY "${CMAKE_CURRENT_SOURCE_DIR}" USES_TERMINAL VERBATIM)

set(package_folder "${CMAKE_INSTALL_LIBDIR}/cmake/fourfold")
configure_package_config_file(fourfoldConfig.cmake.in fourfoldConfig.cmake INSTALL_DESTINATION "${package_folder}"
  PATH_VARS shared_folder CMAKE_INSTALL_LIBDIR CMAKE_INSTALL_INCLUDEDIR)
write_basic_package_version_file(fourfoldConfigVersion.cmake COMPATIBILITY SameMinorVersion)

install(FILES include/fourfold.h TYPE INCLUDE)
install(PROGRAMS "${built}/${shared}" DESTINATION "${shared_folder}")
install(FILES "${built}/${static}" TYPE LIB)
install(FILES "${CMAKE_CURRENT_BINARY_DIR}/fourfoldConfig.cmake" "${CMAKE_CURRENT_BINARY_DIR}/fourfoldConfigVersion.cmake"
  DESTINATION "${package_folder}")
