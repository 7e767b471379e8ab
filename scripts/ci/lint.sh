#!/usr/bin/env bash
# Lints all hand-written code. With --fix, formats it instead. --full makes clang-tidy look harder.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
require_packages generate test lint examples llm peers
require_buildifier
require_python_tools

# With ':!gen' instead, Git 2.39 would list nothing for a pattern that starts with a folder.
files() { git ls-files --cached --others --exclude-standard -- "$@" | grep -v '^gen/'; }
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

# Otherwise //test:generated does this.
[[ ${1:-} != --full ]] || scripts/generate.sh --check
python3 scripts/maths/fit.py --check
clang-format-19 --dry-run --Werror "${c_files[@]}"
buildifier -mode=check -lint=warn "${bazel_files[@]}"
shellcheck --external-sources "${shell_files[@]}"
ruff format --check
ruff check
mypy

copy=$(mktemp -d)
trap 'rm -r "$copy"' EXIT

# Checks the files named on standard input. Headers are checked through the files that include them.
tidy() {
  xargs -P "$(nproc)" -I {} clang-tidy-19 --quiet --checks="${checks:-}" {} -- \
    -I. -Iinclude -DKILN_HAVE_CPUINFO -DKILN_HAVE_PTHREADPOOL -DKILN_HAVE_THREADS "$@" 2>&1 |
    { grep -v ' generated\.$' || true; }
}

# clang-tidy spends its time in the system's headers, so this joins C++ files that share them, each
# in a namespace of its own. A few checks, such as for unused `using`, see a file only with --full.
# usage: unite NAME PATTERN...
unite() {
  local unit=$copy/$1.cc spaces=(kiln kiln::bench kiln::sweep) sources number space
  mapfile -t sources < <(files "${@:2}" | tee -a "$copy/taken")
  {
    grep -hE '^#(if|el|endif|include)' "${sources[@]}" | grep -v '\.inc"'
    # In a namespace, main() has no implied return.
    echo '#pragma clang diagnostic ignored "-Wreturn-type"'
    printf 'namespace %s {}\n' "${spaces[@]}"
    for number in "${!sources[@]}"; do
      echo "namespace file$number {"
      for space in "${spaces[@]}"; do echo "namespace $space { using namespace ::$space; }"; done
      echo "#include \"${sources[number]}\" // NOLINT(bugprone-suspicious-include)"
      echo '}'
    done
  } >"$unit"
  echo "$unit"
}

cxx_units() {
  # Those are written against the release's headers.
  files 'bench/release/*.cc' >"$copy/taken"
  if [[ ${1:-} != --full ]]; then
    cp .clang-tidy "$copy"
    unite tests 'src/*test.cc' 'test/*_test.cc' 'test/harness/vector_*.cc'
    unite peers 'bench/peers/*.cc'
    unite benchmarks 'src/*/bench.cc' bench/{cliffs,survey,vector_op}.cc
  fi
  files '*.cc' | grep -vxFf "$copy/taken"
}

# Some programs need a copy to include, and the standalone headers are only used from templates.
scripts/kiln new "$copy/f32-gate" >/dev/null
scripts/kiln vendor "$copy/f32-gate" f32-v{sigmoid,mul,add} qu8-vmul f32-gemm linear-q8_0 \
  f32-attention f32-conv2d --isa scalar --prefix my -o "$copy" >/dev/null
# The analyzer follows paths until its budget for a function is spent, and in drivers it always is.
budget=(-Xclang -analyzer-config -Xclang max-nodes=40000)
[[ ${1:-} != --full ]] || budget=()
llama=$(require_host_source llama.cpp)
hosts=(-isystem "$llama/include" -isystem "$llama/ggml/include" -isystem "$llama/ggml/src"
  -isystem "$(require_host_source whisper.cpp)/include")
files '*.c' | grep -vE '^(integrations|examples/web)/' | tidy "${budget[@]}" -std=gnu11 -mavx2 -mfma \
  -isystem "$copy" -isystem "$KILN_LLAMA_CPP/include"
echo '#define GGML_KILN_HOST_IDENTITY ""' >"$copy/host_identity.h"
files 'integrations/*.c' 'examples/web/*.c' | tidy "${budget[@]}" -std=gnu11 -D_GNU_SOURCE -isystem "$copy" "${hosts[@]}"
echo templates/standalone/race.h | tidy "${budget[@]}" -xc -std=gnu99 -DKILN_ROUNDS=7
echo templates/standalone/examine.h | tidy "${budget[@]}" -xc -std=gnu99
# The path-sensitive analyzer would spend minutes inside googletest.
cxx_units "$@" | checks='-clang-analyzer-*' tidy -std=c++17 -isystem "$copy" \
  -isystem "$KILN_CACHE/conda/onednn=3.13/include" \
  -isystem "$KILN_CACHE/conda/openblas=0.3.34/include" \
  "${hosts[@]}" \
  -isystem "$KILN_CACHE/trixie/usr/include" \
  -isystem "$KILN_CACHE/conda/onnxruntime-cpp/include/onnxruntime/core/session"
echo "The linters found nothing."
