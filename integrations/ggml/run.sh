#!/usr/bin/env bash
# Builds llama.cpp with Kiln, and prints its tokens a second with Kiln and without.
set -euo pipefail
usage='usage: run.sh [MODEL.gguf]   Without a file, it fetches SmolLM2-135M-Instruct (270 MB).'
if [[ ${1:-} == --help || ${1:-} == -h ]]; then
  echo "$usage"
  exit
elif (($# > 1)); then
  echo "$usage" >&2
  exit 2
elif (($# == 1)) && [[ ! -f $1 ]]; then
  echo "There is no file '$1'." >&2
  exit 2
elif (($# == 1)) && ! head -c 4 -- "$1" | grep -qx GGUF; then
  echo "'$1' is not a GGUF file." >&2
  exit 2
fi
here=$(dirname "$0")

echo "== 1 of 3: building llama.cpp with Kiln. The first time takes some minutes." >&2
programs=$("$here/build.sh" llama.cpp llama-{bench,cli,quantize,server})
echo "== 2 of 3: finding the model." >&2
model=${1:-$(LLAMA_QUANTIZE=$programs/llama-quantize "$here/../../examples/llm/fetch.sh")/Q4_0.gguf}
echo "== 3 of 3: timing. Run nothing else meanwhile." >&2
python3 -B "$here/compare.py" -- "$programs/llama-bench" "$model"
printf '\nThe programs have Kiln built in. Try:\n  %q -m %q\n' "$programs/llama-cli" "$model"
