#!/usr/bin/env bash
# Makes a model's GGUF files, unless they are in the cache, and prints their folder. It quantizes with
# $LLAMA_QUANTIZE, or else with conda-forge's llama.cpp.
# Usage: fetch.sh [smollm2|granite]
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
case ${1:-smollm2} in
  smollm2) model=HuggingFaceTB/SmolLM2-135M-Instruct size='270 MB' types='Q8_0 Q4_0 Q4_K_M' ;;
  granite) model=ibm-granite/granite-3.1-1b-a400m-instruct size='2.7 GB' types=Q4_K_M ;;
  *)
    echo "usage: fetch.sh [smollm2|granite]" >&2
    exit 2
    ;;
esac
[[ -n ${LLAMA_QUANTIZE:-} ]] || require_packages llm
quantize=${LLAMA_QUANTIZE:-$KILN_LLAMA_CPP/bin/llama-quantize}
folder=$KILN_CACHE/models/${1:-smollm2}
mkdir -p "$folder"

# A file gets its name only when it is whole.
partial=$(mktemp "$folder/partial.XXXXXX")
trap 'rm -f "$partial"' EXIT
if [[ ! -f $folder/F16.gguf ]]; then
  echo "Fetching $model ($size) into $folder" >&2
  require_python_tools gguf huggingface_hub safetensors
  python3 -B examples/llm/make_gguf.py "$model" "$partial"
  mv "$partial" "$folder/F16.gguf"
fi
for type in $types; do
  [[ ! -f $folder/$type.gguf ]] || continue
  if ! log=$("$quantize" "$folder/F16.gguf" "$partial" "$type" 2>&1); then
    echo "$log" >&2
    exit 1
  fi
  mv "$partial" "$folder/$type.gguf"
done
echo "$folder"
