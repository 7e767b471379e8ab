#!/usr/bin/env bash
# Fetches all-MiniLM-L6-v2, then checks Kiln's encoder against onnxruntime's and races the two.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
require_packages test llm peers
require_python_tools
folder=$KILN_CACHE/models/minilm
[[ -f $folder/tokens.bin ]] || python3 -B scripts/minilm.py "$folder"
library=$(onnxruntime_library)
exec scripts/bazel run --noshow_progress //bench/peers:minilm -- \
  --models="$folder" --onnxruntime="$library" --seconds=5 "$@"
