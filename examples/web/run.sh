#!/usr/bin/env bash
# Builds the page, and serves it to this machine alone.
set -euo pipefail
port=${1:-8000}
if (($# > 1)) || [[ ! $port =~ ^[1-9][0-9]{0,4}$ ]] || ((port > 65535)); then
  echo "usage: run.sh [PORT]   The default is 8000." >&2
  exit 2
fi
echo "Building llama.cpp with Kiln for the browser. The first time takes some minutes." >&2
site=$("$(dirname "$0")/build.sh")
echo "Open http://127.0.0.1:$port/ and pick a GGUF file. examples/llm/fetch.sh fetches a small one."
exec python3 -B -m http.server --bind 127.0.0.1 --directory "$site" "$port"
