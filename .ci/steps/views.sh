#!/usr/bin/env bash
# The JavaScript checks and the browser tests need npm, which many machines have from elsewhere than Debian.
command -v npm >/dev/null || ./dev packages node
tests/browser/install.sh
