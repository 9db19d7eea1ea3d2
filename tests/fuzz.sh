#!/usr/bin/env bash
# fuzz.sh BUILD SECONDS: runs each fuzzer from a fixed seed and a small corpus. An input that
# fails is left in BUILD.
set -euo pipefail
build=$1 seconds=$2
tests=$(realpath "$(dirname "$0")")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
export HOME=$scratch
mkdir perf formats perfetto mcp python

perf record -q -N -e cpu-clock -g --switch-events -o perf/file -- sleep 0.01
perf record -q -N -e cpu-clock --call-graph dwarf,512 -o - -- sleep 0.01 >perf/pipe
# One packet: thread 5 runs on CPU 0 from 1 ns to 9 ns.
printf '\n\x1c\n\x1a\x08\0\x12\n\x08\x01\x10\0\x22\x04\x10\0\x30\x05\x12\n\x08\t\x10\x05\x22\x04\x10\x05\x30\0' \
    >perfetto/slice
cp "$tests"/measure/import/samples/* formats
"$build/hotprof" import --no-store formats/script.txt -o - --format pprof 2>log | gzip -d >formats/pprof
for tool in gzip xz; do "$tool" -k formats/stacks.folded; done
split -l 1 "$tests/mcp/samples.jsonl" mcp/

for name in perf formats perfetto mcp python; do
    "$build/${name}_fuzzer" -seed=1 -max_total_time="$seconds" -max_len=32768 \
        -artifact_prefix="$build/" "$name" >log 2>&1 || {
        tail -n 60 log >&2
        exit 1
    }
    echo "$name: $(tail -n 1 log)"
done
