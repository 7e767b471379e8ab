#!/usr/bin/env bash
# Installs the peers, races Kiln against them, and writes JSON, tables and a chart. See --help.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
require_packages generate test cross peers
require_python_tools
PYTHONPATH=scripts exec python3 -B -m scoreboard "$@"
