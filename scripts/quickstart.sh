#!/usr/bin/env bash
# Generates and builds Kiln, then prints for each op the kernel chosen on this CPU, its checked
# error and its speed-up over scalar. Ends by vendoring three ops and running a program with them.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
require_packages generate build survey

scripts/generate.sh
echo "Building build/libkiln.a"
cmake -S . -B build -DBUILD_SHARED_LIBS=OFF >/dev/null
cmake --build build --parallel "$(getconf _NPROCESSORS_ONLN)" >/dev/null

echo "Building the survey"
cc -O2 -ffp-contract=off -c gen/all-specs.c -o build/all-specs.o
c++ -std=c++17 -O2 -ffp-contract=off -I. bench/survey.cc test/harness/{batch,oracle,samples}.cc \
  build/all-specs.o build/libkiln.a -o build/survey
build/survey

echo
echo "Vendoring three ops into build/vendored, and compiling them with plain cc"
scripts/kiln vendor f32-vsigmoid qu8-vmul f32-gemm --prefix my -o build/vendored
cc -O2 -Ibuild/vendored examples/vendored/main.c build/vendored/my.c -o build/vendored-example
build/vendored-example
