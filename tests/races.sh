#!/usr/bin/env bash
# races.sh BUILD: drives the threads of the recording pipeline and of the MCP server, in a hotprof
# that was built with ThreadSanitizer. Any report fails it, whichever process makes it.
set -euo pipefail
export BUILD=$1 PATH=$1:$PATH
SOURCE=$(realpath "$(dirname "$0")/..")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export SOURCE HOME=$scratch WORKLOADS=$SOURCE/tests/workloads TSAN_OPTIONS=log_path=$scratch/race
unset HOTPROF_DB XDG_DATA_HOME XDG_CONFIG_HOME
grep -q __tsan_init "$BUILD/hotprof"

exercise() {
    cc -O2 -g -pthread -I"$SOURCE" "$WORKLOADS/thread_clocks.c" -o threads &&
        hotprof -o report -F 4000 -e cpu-clock,page-faults ./threads 4 50 3 10 &&
        hotprof -o report --repeat 2 ./threads 100 1 1 0 &&
        hotprof -o report ./threads 600 0.1 1 0 &&
        harvest_races &&
        hotprof -o report cc -O2 -I"$SOURCE" "$WORKLOADS/halves.c" -o halves &&
        perf record -q -o perf.data --call-graph dwarf -e cpu-clock -c 50000 ./halves 200 &&
        hotprof import -o report perf.data &&
        perf record -q -o flat.data --call-graph dwarf -e cpu-clock -c 300000 -m 1024 \
            c++ -O1 -c "$WORKLOADS/logs.cpp" &&
        hotprof import -o report flat.data &&
        PYTHONPATH=$SOURCE/tests/mcp python3 -B -m unittest -q collection_cases http_cases
}

status=0
exercise || status=$?
if compgen -G 'race.*' >/dev/null; then
    cat race.* >&2
    exit 1
fi
exit $status
