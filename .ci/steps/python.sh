#!/usr/bin/env bash
# The newest Python that hotprof knows, from conda-forge, to profile beside Debian's.
export HOTPROF_TEST_PYTHONS=$PWD/build/python/bin/python3
[[ -x $HOTPROF_TEST_PYTHONS ]] ||
    micromamba create -y -q -p "$PWD/build/python" -c conda-forge python=3.14
