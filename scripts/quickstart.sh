#!/usr/bin/env bash
# Generates and builds Kiln, then prints for each op the kernel chosen on this CPU, its checked
# error and its speed-up over scalar. Ends with the README's quick start.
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
echo "Vendoring four ops into build/layers, and compiling them with plain cc"
scripts/kiln vendor linear-q8_0 f32-attention f32-conv2d f32-vsigmoid --prefix my -o build/layers
cc -O2 -Ibuild/layers examples/vendored/layers.c build/layers/my.c -o build/layers/demo
build/layers/demo
