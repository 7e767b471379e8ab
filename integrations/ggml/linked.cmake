# Builds the host's own programs into bin/, with Kiln in their ggml.

if(GGML_BACKEND_DL)
  message(FATAL_ERROR "With GGML_BACKEND_DL, build the host on its own, and then set -DHOST_LIBRARIES.")
endif()

# As a subproject, a host would build only its libraries. llama.cpp's tests and examples are built
# when they are named.
if(EXISTS "${HOST_SOURCE}/include/llama.h")
  foreach(part COMMON TOOLS SERVER TESTS EXAMPLES)
    option(LLAMA_BUILD_${part} "Build this part of llama.cpp" ON)
  endforeach()
else()
  option(WHISPER_BUILD_EXAMPLES "Build whisper.cpp's programs" ON)
endif()
set(CMAKE_LIBRARY_OUTPUT_DIRECTORY "${CMAKE_BINARY_DIR}/bin")
add_subdirectory("${HOST_SOURCE}" host)
get_directory_property(host_parts DIRECTORY "${HOST_SOURCE}" SUBDIRECTORIES)
if(EXISTS "${HOST_SOURCE}/include/llama.h")
  list(FILTER host_parts INCLUDE REGEX "/(tests|examples|pocs)$")
  foreach(part IN LISTS host_parts)
    set_property(DIRECTORY "${part}" PROPERTY EXCLUDE_FROM_ALL ON)
  endforeach()
endif()

target_sources(ggml-kiln-core PRIVATE linked.c)
target_sources(ggml PRIVATE $<TARGET_OBJECTS:ggml-kiln-core>)
target_compile_definitions(ggml PRIVATE ggml_backend_cpu_reg=ggml_kiln_cpu_reg)
target_link_libraries(ggml PRIVATE m)
