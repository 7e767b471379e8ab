#!/usr/bin/env bash
# Builds the page with Emscripten, and prints its folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
require_packages plug-in emscripten
source=$(require_host_source llama.cpp)
# Emscripten finds its LLVM and Node on PATH.
PATH=$KILN_CACHE/conda/emscripten=4.0.9/bin:$PATH
# Configuring leaves an a.out.js in the working folder.
mkdir -p build/web
cd build/web
emcmake cmake -S ../../examples/web -B . -DHOST_SOURCE="$source" -DCMAKE_BUILD_TYPE=Release \
  -DEMSCRIPTEN_SYSTEM_PROCESSOR=wasm -DLLAMA_WASM_MEM64=OFF --log-level=ERROR >&2
cmake --build . -j "$(getconf _NPROCESSORS_ONLN)" >&2
echo "$PWD/site"
