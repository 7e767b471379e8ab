#!/usr/bin/env bash
# Lints all hand-written code. With --fix, formats it instead.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
require_packages generate test lint examples llm peers
require_buildifier
require_python_tools

files() { git ls-files --cached --others --exclude-standard -- "$@" ':!gen'; }
mapfile -t c_files < <(files '*.c' '*.cc' '*.h')
mapfile -t bazel_files < <(files '*.bazel' '*.bzl' '*.BUILD' WORKSPACE)
mapfile -t shell_files < <(files | xargs grep -lE '^(#!.*\b(ba)?sh|# shellcheck shell)')

if [[ ${1:-} == --fix ]]; then
  clang-format-19 -i "${c_files[@]}"
  buildifier -lint=fix "${bazel_files[@]}"
  ruff format
  ruff check --fix
  exit
fi

scripts/generate.sh --check
python3 scripts/fit.py --check
clang-format-19 --dry-run --Werror "${c_files[@]}"
buildifier -mode=check -lint=warn "${bazel_files[@]}"
shellcheck --external-sources "${shell_files[@]}"
ruff format --check
ruff check
mypy

# Headers are checked through the files that include them.
tidy() {
  local pattern=$1
  shift
  # That one is written against the release's headers.
  files "$pattern" ':!bench/against_release.cc' |
    xargs -P "$(nproc)" -I {} clang-tidy-19 --quiet --checks="${checks:-}" {} -- \
      -I. -Iinclude -DKILN_HAVE_CPUINFO -DKILN_HAVE_PTHREADPOOL -DKILN_HAVE_THREADS "$@" 2>&1 |
    { grep -v ' generated\.$' || true; }
}
# Some programs need a copy to include, and the standalone headers are only used from templates.
copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT
scripts/kiln new "$copy/f32-gate" >/dev/null
scripts/kiln vendor "$copy/f32-gate" f32-v{sigmoid,mul,add} qu8-vmul f32-gemm --prefix my \
  -o "$copy" >/dev/null
tidy '*.c' -std=gnu11 -mavx2 -mfma -isystem "$copy" -isystem "$KILN_LLAMA_CPP/include"
tidy templates/standalone/race.h -xc -std=gnu99 -DKILN_ROUNDS=7
tidy templates/standalone/examine.h -xc -std=gnu99
# The path-sensitive analyzer would spend minutes inside googletest.
checks='-clang-analyzer-*' tidy '*.cc' -std=c++17 -isystem "$copy" \
  -isystem "$KILN_CACHE/conda/onednn=3.13/include" \
  -isystem "$KILN_CACHE/conda/openblas=0.3.34/include" \
  -isystem "$KILN_CACHE/ggml/headers/include" \
  -isystem "$KILN_CACHE/trixie/usr/include" \
  -isystem "$KILN_CACHE/conda/onnxruntime-cpp/include/onnxruntime/core/session"
echo "The linters found nothing."
