#!/usr/bin/env bash
# Fetches SmolLM2-135M-Instruct, builds the example, and has it answer a question.
# Usage: run.sh [QUESTION [F16|Q8_0|Q4_0|Q4_K_M]]
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
require_packages test
folder=$(examples/llm/fetch.sh)
prompt="<|im_start|>user
${1:-What is the capital of France?}<|im_end|>
<|im_start|>assistant
"
exec scripts/bazel run --noshow_progress //examples/llm -- "$folder/${2:-Q8_0}.gguf" "$prompt"
