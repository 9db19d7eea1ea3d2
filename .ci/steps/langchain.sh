#!/usr/bin/env bash
# The packages of the example agent, from conda-forge.
export HOTPROF_TEST_LANGCHAIN_PYTHON=$PWD/build/langchain/bin/python
[[ -x $HOTPROF_TEST_LANGCHAIN_PYTHON ]] || micromamba create -y -q -p "$PWD/build/langchain" \
    -c conda-forge python=3.12 langchain=1.2 langchain-openai mcp=1.28
