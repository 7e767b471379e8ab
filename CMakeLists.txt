cmake_minimum_required(VERSION 3.16)
file(STRINGS include/kiln.h KILN_VERSION REGEX "define KILN_VERSION_STRING")
string(REGEX MATCH "[0-9.]+" KILN_VERSION "${KILN_VERSION}")
project(kiln VERSION ${KILN_VERSION} LANGUAGES C DESCRIPTION "Neural-network microkernels")

include(CMakePackageConfigHelpers)
include(GNUInstallDirs)
include(gen/ops.cmake)

string(COMPARE EQUAL "${CMAKE_SOURCE_DIR}" "${PROJECT_SOURCE_DIR}" KILN_IS_TOP_LEVEL)
if(KILN_IS_TOP_LEVEL)
  # Inside another project, these choices are that project's.
  option(BUILD_SHARED_LIBS "Build libkiln as a shared library" OFF)
  if(NOT CMAKE_BUILD_TYPE)
    set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
  endif()
endif()
option(KILN_INSTALL "Install the library, its headers and its package files" ${KILN_IS_TOP_LEVEL})
option(KILN_ALWAYS_REPRODUCIBLE "Dispatch only to kernels that give the same bits on every CPU" OFF)

# One object for each op, so a static link takes only the ops that it calls.
file(GLOB KILN_RUNTIME_SOURCES CONFIGURE_DEPENDS src/runtime/*.c)
add_library(kiln ${KILN_OP_SOURCES} ${KILN_RUNTIME_SOURCES})
add_library(kiln::kiln ALIAS kiln)
target_include_directories(kiln PUBLIC
  $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include>
  $<INSTALL_INTERFACE:${CMAKE_INSTALL_INCLUDEDIR}>)
set_target_properties(kiln PROPERTIES
  C_STANDARD 99
  C_VISIBILITY_PRESET hidden
  DEFINE_SYMBOL KILN_BUILDING_SHARED
  POSITION_INDEPENDENT_CODE ON
  VERSION ${PROJECT_VERSION}
  SOVERSION ${PROJECT_VERSION_MAJOR})
if(KILN_ALWAYS_REPRODUCIBLE)
  target_compile_definitions(kiln PRIVATE KILN_ALWAYS_REPRODUCIBLE)
endif()
if(NOT MSVC)
  # A parent project's -ffast-math must not reach the kernels.
  target_compile_options(kiln PRIVATE -fno-fast-math)
endif()

if(NOT KILN_INSTALL)
  return()
endif()

# The installed header is one file, with the generated declarations inside.
file(READ include/kiln.h KILN_HEADER)
foreach(part gen/ops.h gen/variants.h)
  file(READ ${part} KILN_PART)
  string(REPLACE "#include \"../${part}\"\n" "${KILN_PART}" KILN_HEADER "${KILN_HEADER}")
  set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/kiln.h ${part})
endforeach()
file(WRITE ${PROJECT_BINARY_DIR}/kiln.h "${KILN_HEADER}")

install(TARGETS kiln EXPORT kiln)
install(FILES ${PROJECT_BINARY_DIR}/kiln.h TYPE INCLUDE)
install(DIRECTORY include/ TYPE INCLUDE PATTERN kiln.h EXCLUDE)
install(FILES LICENSE TYPE DOC)

# Kiln depends on nothing, so the exported target is the whole package.
set(KILN_PACKAGE_DIR ${CMAKE_INSTALL_LIBDIR}/cmake/kiln)
install(EXPORT kiln FILE kilnConfig.cmake NAMESPACE kiln:: DESTINATION ${KILN_PACKAGE_DIR})
write_basic_package_version_file(kilnConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${PROJECT_BINARY_DIR}/kilnConfigVersion.cmake DESTINATION ${KILN_PACKAGE_DIR})

# Paths are relative to the file itself, so that `cmake --install --prefix` and a move both work.
file(RELATIVE_PATH KILN_PKGCONFIG_TO_INCLUDE
  "${CMAKE_INSTALL_FULL_LIBDIR}/pkgconfig" "${CMAKE_INSTALL_FULL_INCLUDEDIR}")
configure_file(templates/meta/kiln.pc.in kiln.pc @ONLY)
install(FILES ${PROJECT_BINARY_DIR}/kiln.pc DESTINATION ${CMAKE_INSTALL_LIBDIR}/pkgconfig)
