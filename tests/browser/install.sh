#!/usr/bin/env bash
# Installs the browser driver, speedscope and the Firefox Profiler's loader, unless they are there.
set -euo pipefail
cd "$(dirname "$0")"
if [[ ! node_modules/.package-lock.json -nt package-lock.json ]]; then
    npm ci --silent --no-audit --no-fund --ignore-scripts
fi
