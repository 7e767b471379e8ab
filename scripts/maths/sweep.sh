#!/usr/bin/env bash
# Checks each inexact function on every f32 input and on 10^8 f64 inputs. See --help.
set -euo pipefail
cd "$(dirname "$0")/../.."
source scripts/packages.sh
require_packages generate test
[[ " $* " != *" --record "* ]] || require_packages peers cross
require_python_tools
exec python3 -B scripts/maths/sweep.py "$@"
