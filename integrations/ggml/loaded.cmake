# Builds libggml-kiln.so, for the ggml in HOST_LIBRARIES.

file(GLOB host_library "${HOST_LIBRARIES}/libggml.so*" "${HOST_LIBRARIES}/libggml.*dylib")
if(NOT host_library)
  message(FATAL_ERROR "'${HOST_LIBRARIES}' has no libggml.so. Set -DHOST_LIBRARIES to the folder of "
                      "a shared build, or leave it out to build the host's programs with Kiln.")
endif()
list(GET host_library 0 host_library)

try_run(
  refused compiled "${CMAKE_CURRENT_BINARY_DIR}/identify"
  SOURCES "${CMAKE_CURRENT_SOURCE_DIR}/identify.c" "${CMAKE_CURRENT_SOURCE_DIR}/host.c"
  CMAKE_FLAGS "-DINCLUDE_DIRECTORIES=${host_headers}"
  COMPILE_DEFINITIONS -O2
  LINK_LIBRARIES ${CMAKE_DL_LIBS}
  COMPILE_OUTPUT_VARIABLE log
  RUN_OUTPUT_VARIABLE identity
  ARGS "'${host_library}'")
if(NOT compiled)
  message(FATAL_ERROR "The plug-in does not compile with the ggml in '${HOST_SOURCE}':\n${log}")
endif()
string(REGEX MATCH "ggml ([-+. A-Za-z0-9_]*\\([-+. A-Za-z0-9_]*\\))$" found "${identity}")
if(refused OR NOT found)
  message(FATAL_ERROR "Kiln cannot join '${host_library}': ${identity}.")
endif()
message(STATUS "Kiln will join ${found}")
file(CONFIGURE OUTPUT host_identity.h CONTENT "#define GGML_KILN_HOST_IDENTITY \"${CMAKE_MATCH_1}\"\n")

target_sources(ggml-kiln-core PRIVATE host.c loaded.c)
target_include_directories(ggml-kiln-core PRIVATE "${CMAKE_CURRENT_BINARY_DIR}")
add_library(ggml-kiln MODULE $<TARGET_OBJECTS:ggml-kiln-core>)
set_target_properties(ggml-kiln PROPERTIES LINKER_LANGUAGE C)
target_link_libraries(ggml-kiln PRIVATE m ${CMAKE_DL_LIBS})
if(NOT APPLE)
  # The CPU's device keeps pointers into it.
  target_link_options(ggml-kiln PRIVATE LINKER:-z,nodelete LINKER:--no-undefined)
endif()
