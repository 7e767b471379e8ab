# llama.cpp with Kiln for the browser, into site/. build.sh gives the options.
cmake_minimum_required(VERSION 3.18)
project(kiln-web C CXX)

add_compile_options(-msimd128 -fwasm-exceptions)
add_subdirectory(../../integrations/ggml plug-in EXCLUDE_FROM_ALL)

# An engine refuses a whole module for one instruction that it lacks, so there are two. They differ
# only in Kiln's copy, which takes the place of the one in ggml's library.
set(copy "${CMAKE_CURRENT_BINARY_DIR}/plug-in/kiln/kiln.c")
set_source_files_properties("${copy}" PROPERTIES GENERATED ON COMPILE_OPTIONS "-O2;-mrelaxed-simd")
add_executable(plain chat.c)
add_executable(relaxed chat.c "${copy}")
add_dependencies(relaxed ggml-kiln-core)

set(calls load ask position choose piece advance)
list(TRANSFORM calls PREPEND _chat_)
list(JOIN calls "," calls)
foreach(module plain relaxed)
  target_link_libraries(${module} PRIVATE llama workerfs.js nodefs.js)
  # The kernels are compiled with optimization. This Emscripten's own optimizer cannot read them.
  target_link_options(${module} PRIVATE -O0 -sASSERTIONS=0 -fwasm-exceptions --no-entry -Wl,--strip-all
    -sENVIRONMENT=worker,node -sALLOW_MEMORY_GROWTH -sMAXIMUM_MEMORY=4GB -sSTACK_SIZE=1MB
    -sALLOW_TABLE_GROWTH -sDYNAMIC_EXECUTION=0 "-sEXPORTED_FUNCTIONS=${calls}"
    "-sEXPORTED_RUNTIME_METHODS=ccall,addFunction,FS,HEAPU8")
  set_target_properties(${module} PROPERTIES SUFFIX .mjs RUNTIME_OUTPUT_DIRECTORY site)
endforeach()

foreach(file index.html style.css page.mjs worker.mjs chat.mjs relaxed-simd.mjs ask.mjs)
  configure_file(${file} site/${file} COPYONLY)
endforeach()
