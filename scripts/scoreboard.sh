#!/usr/bin/env bash
# Installs the peers, races Kiln against them, and writes the speed page. See --help.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
require_packages generate test cross peers llm
require_python_tools
export KILN_CACHE
PYTHONPATH=scripts exec python3 -B -m scoreboard "$@"
