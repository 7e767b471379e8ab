#!/usr/bin/env bash
# Expands templates/ and src/ into gen/. With --check, fails on stale or orphaned files instead.
exec "$(dirname "$0")/kiln" generate "$@"
