cmake_minimum_required(VERSION 3.16)
project(kiln VERSION 0.1.0 LANGUAGES C DESCRIPTION "Neural-network microkernels")

include(GNUInstallDirs)
include(gen/ops.cmake)

option(BUILD_SHARED_LIBS "Build libkiln as a shared library" OFF)
option(KILN_ALWAYS_REPRODUCIBLE "Dispatch only to kernels that give the same bits on every CPU" OFF)

if(CMAKE_SOURCE_DIR STREQUAL PROJECT_SOURCE_DIR AND NOT CMAKE_BUILD_TYPE)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "" FORCE)
endif()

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

# The installed header is one file, with the generated declarations inside.
file(READ include/kiln.h KILN_HEADER)
file(READ gen/ops.h KILN_OPS)
string(REPLACE "#include \"../gen/ops.h\"\n" "${KILN_OPS}" KILN_HEADER "${KILN_HEADER}")
file(WRITE ${PROJECT_BINARY_DIR}/kiln.h "${KILN_HEADER}")
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS include/kiln.h gen/ops.h)

install(TARGETS kiln)
install(FILES ${PROJECT_BINARY_DIR}/kiln.h TYPE INCLUDE)
install(DIRECTORY include/ TYPE INCLUDE PATTERN kiln.h EXCLUDE)
install(FILES LICENSE TYPE DOC)
