#!/usr/bin/env bash
# Installs what the tests need, and runs them.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh

case ${1:-} in
  "")
    require_packages generate build test
    scripts/bazel test //test:all
    ;;
  --all | --full)
    require_packages generate build test cross
    [[ $1 == --full ]] || shift
    python3 -B scripts/ci/matrix.py "$@"
    ;;
  *)
    echo "usage: scripts/test.sh            the tests, on this machine
       scripts/test.sh --all      also under sanitizers, and on every other architecture
       scripts/test.sh --full     the same with more compilers and inputs" >&2
    [[ $1 == --help ]] || exit 2
    ;;
esac
