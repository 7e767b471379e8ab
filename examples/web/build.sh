#!/usr/bin/env bash
# Builds the page with Emscripten, and prints its folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
require_packages plug-in emscripten
source=$(require_host_source llama.cpp)
# Emscripten finds its LLVM and Node on PATH.
PATH=$KILN_CACHE/conda/emscripten=4.0.9/bin:$PATH
emcmake cmake -S examples/web -B build/web -DHOST_SOURCE="$source" -DCMAKE_BUILD_TYPE=Release \
  -DEMSCRIPTEN_SYSTEM_PROCESSOR=wasm -DLLAMA_WASM_MEM64=OFF --log-level=ERROR >&2
cmake --build build/web -j "$(getconf _NPROCESSORS_ONLN)" >&2
echo "$PWD/build/web/site"
