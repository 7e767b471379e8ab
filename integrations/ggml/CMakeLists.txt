# Kiln for llama.cpp and whisper.cpp. docs/llama-cpp.md is the guide.
cmake_minimum_required(VERSION 3.18)
project(ggml-kiln C CXX)

set(HOST_SOURCE "" CACHE PATH "A checkout of llama.cpp or whisper.cpp")
set(HOST_LIBRARIES "" CACHE PATH "The folder of an existing shared build of it, to make only the plug-in")
if(NOT EXISTS "${HOST_SOURCE}/ggml/src/ggml-backend-impl.h")
  message(FATAL_ERROR "Set -DHOST_SOURCE to a checkout of llama.cpp or whisper.cpp: "
                      "'${HOST_SOURCE}' has no ggml/src/ggml-backend-impl.h.")
endif()
if(WIN32)
  message(FATAL_ERROR "The plug-in does not build for Windows. Use WSL.")
endif()
if(NOT CMAKE_BUILD_TYPE AND NOT CMAKE_CONFIGURATION_TYPES)
  set(CMAKE_BUILD_TYPE Release CACHE STRING "The type of build" FORCE)
endif()

# The copy is vendored again when Kiln changes.
get_filename_component(kiln_root "${CMAKE_CURRENT_SOURCE_DIR}/../.." ABSOLUTE)
set(copy "${CMAKE_CURRENT_BINARY_DIR}/kiln")
file(GLOB_RECURSE kiln_files "${kiln_root}/src/*" "${kiln_root}/templates/*" "${kiln_root}/include/*")
if(EMSCRIPTEN)
  # Every engine then gives the same logits, with relaxed SIMD or without.
  set(choice --isa wasmsimd,wasmrelaxed --reproducible)
  add_compile_options(-msimd128)
endif()
add_custom_command(
  OUTPUT "${copy}/kiln.c" "${copy}/kiln.h"
  COMMAND "${kiln_root}/scripts/kiln" vendor linear f32-attention ${choice} -o "${copy}"
  COMMAND "${CMAKE_COMMAND}" -E touch "${copy}/kiln.c" "${copy}/kiln.h"
  DEPENDS ${kiln_files}
  COMMENT "Vendoring Kiln"
  VERBATIM)

set(host_headers "${HOST_SOURCE}/ggml/include" "${HOST_SOURCE}/ggml/src")
add_library(ggml-kiln-core OBJECT "${copy}/kiln.c" attention.c backend.c device.c key_order.c pages.c
                                  products.c threads.c weights.c)
target_include_directories(ggml-kiln-core PRIVATE "${copy}")
target_include_directories(ggml-kiln-core SYSTEM PRIVATE ${host_headers})
target_compile_definitions(ggml-kiln-core PRIVATE _GNU_SOURCE KILN_API=)
set_target_properties(ggml-kiln-core PROPERTIES C_STANDARD 11 C_VISIBILITY_PRESET hidden
                                                POSITION_INDEPENDENT_CODE ON)
# In any type of build. The kernels are tuned at this level, and without optimizing, the unused
# functions of ggml's headers would need its library.
target_compile_options(ggml-kiln-core PRIVATE -O2)

if(HOST_LIBRARIES)
  include(loaded.cmake)
else()
  include(linked.cmake)
endif()
