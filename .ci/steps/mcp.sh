#!/usr/bin/env bash
# Installs the official MCP clients, for tests/mcp and bench/self, into build/mcp-clients.
# The conformance suite needs Node 22. Run it from the project's root; it needs micromamba.
(
    set -euo pipefail
    cache=$PWD/build/mcp-clients
    if [[ ! -x $cache/env/bin/node ]]; then
        micromamba create -y -q -p "$cache/env" -c conda-forge nodejs=22 mcp=1.28.1
    fi
    if ! cmp -s tests/mcp/package-lock.json "$cache/installed-lock.json"; then
        cp tests/mcp/package.json tests/mcp/package-lock.json "$cache/"
        PATH=$cache/env/bin:$PATH npm ci --prefix "$cache" --ignore-scripts --no-audit --no-fund
        cp tests/mcp/package-lock.json "$cache/installed-lock.json"
    fi
)
