#!/usr/bin/env bash
# The compile time and size of three vendored ops, and their speed against the library's.
set -euo pipefail
cd "$(dirname "$0")/.."

cmake -S . -B build -DBUILD_SHARED_LIBS=OFF >/dev/null
cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null
scripts/kiln vendor f32-vsigmoid qu8-vmul f32-gemm --prefix my -o build/vendored >/dev/null

TIMEFORMAT="cc -O2 -c my.c: %R s"
time cc -O2 -c build/vendored/my.c -o build/my.o
size build/my.o
cc -O2 -Iinclude -Ibuild/vendored bench/vendored.c build/my.o build/libkiln.a -o build/vendored-race
build/vendored-race
