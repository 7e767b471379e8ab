#!/usr/bin/env bash
# Makes SmolLM2-135M-Instruct's GGUF files, unless they are in the cache, and prints their folder.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
require_packages llm
folder=$KILN_CACHE/models/smollm2
mkdir -p "$folder"

# A file gets its name only when it is whole.
partial=$(mktemp "$folder/partial.XXXXXX")
trap 'rm -f "$partial"' EXIT
if [[ ! -f $folder/F16.gguf ]]; then
  echo "Fetching SmolLM2-135M-Instruct (270 MB) into $folder" >&2
  require_python_tools
  python3 -B examples/llm/make_gguf.py "$partial"
  mv "$partial" "$folder/F16.gguf"
fi
for type in Q8_0 Q4_0 Q4_K_M; do
  [[ ! -f $folder/$type.gguf ]] || continue
  if ! log=$("$KILN_LLAMA_CPP/bin/llama-quantize" "$folder/F16.gguf" "$partial" $type 2>&1); then
    echo "$log" >&2
    exit 1
  fi
  mv "$partial" "$folder/$type.gguf"
done
echo "$folder"
