#!/usr/bin/env bash
# Fetches ResNet-18, then races it and MobileNetV2, whole and layer by layer.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
require_packages test peers
require_python_tools
folder=$KILN_CACHE/models/resnet18
[[ -f $folder/resnet18.f32 ]] || python3 -B scripts/resnet.py "$folder"
library=$(onnxruntime_library)
exec scripts/bazel run --noshow_progress //bench/peers:vision -- \
  --models="$folder" --onnxruntime="$library" --seconds=0.5 "$@"
