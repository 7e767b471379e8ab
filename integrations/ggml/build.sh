#!/usr/bin/env bash
# Fetches a pinned host, builds those of its programs with Kiln, and prints their folder.
# Usage: build.sh llama.cpp|whisper.cpp TARGET...
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
if (($# < 2)) || [[ $1 != llama.cpp && $1 != whisper.cpp ]]; then
  echo "usage: build.sh llama.cpp|whisper.cpp TARGET..." >&2
  exit 2
fi
require_packages plug-in
source=$(require_host_source "$1")
folder=$PWD/build/$1

# With AVX-512, GCC 12 would print thousands of false warnings. The server's page is a download.
# The source is no checkout, so git would call it fatal to be asked for the commit.
cmake -S integrations/ggml -B "$folder" -DHOST_SOURCE="$source" -DCMAKE_CXX_FLAGS=-w \
  -DLLAMA_USE_PREBUILT_UI=OFF -DGIT_EXECUTABLE=false --no-warn-unused-cli --log-level=ERROR >&2
cmake --build "$folder" -j "$(getconf _NPROCESSORS_ONLN)" --target "${@:2}" >&2
echo "$folder/bin"
