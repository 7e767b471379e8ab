#!/usr/bin/env bash
# Races the working tree against the last release, and compares their outputs' bits. See --help.
set -euo pipefail
cd "$(dirname "$0")/.."
source scripts/packages.sh
require_packages generate build survey release-race
exec python3 -B scripts/race_release.py "$@"
