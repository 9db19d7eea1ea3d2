#!/usr/bin/env bash
# The product must build without warnings under clang too.
set -euo pipefail
cmake -B build/clang -DCMAKE_C_COMPILER=clang -DCMAKE_BUILD_TYPE=Debug -DBUILD_TESTING=OFF \
    -DHOTPROF_WERROR=ON >/dev/null
cmake --build build/clang --parallel "$(nproc)" >/dev/null
