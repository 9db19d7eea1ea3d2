#!/usr/bin/env bash
# Makes the real runs that the browser tests look at, in the working directory. Each is stored, and
# has its answer in NAME.json and its page in NAME.html. The commands `spr` and `icx` run another
# on those simulated CPUs.
set -euo pipefail

compile() { gcc -O2 -g -pthread -I"$SOURCE" "$@"; }
id_of() { sed -n 's/^  "run_id": "\(.*\)",$/\1/p' "$1.json"; }
# A run that fails has a page too.
make_run() {
    hotprof "$2" -o "$1.json" "${@:3}" >/dev/null 2>&1 || true
    hotprof report "$(id_of "$1")" -o "$1.html" 2>"$1.said"
}
compare() {
    hotprof compare "$(id_of "$2")" "$(id_of "$3")" -o "$1.json" "${@:4}"
    hotprof compare "$(id_of "$2")" "$(id_of "$3")" -o "$1.html" "${@:4}"
}

compile "$WORKLOADS/halves.c" -o halves
compile "$WORKLOADS/overloads.cpp" -o overloads
compile "$REFERENCE/waits/waits.c" -o waits
compile "$REFERENCE/stalls/stalls.c" -o stalls

make_run halves record ./halves 300
make_run longer record ./halves 600
make_run failed record sh -c './halves 100 & ./overloads; wait; exit 3'
make_run overloads record -e cpu-clock -e page-faults ./overloads
make_run lock record ./waits lock
make_run divide record ./stalls divide
make_run repeated record --repeat 2 ./halves 100
hotprof report "$(id_of halves)" --no-source -o bare.html 2>bare.said
hotprof report "$(id_of lock)" --from 0.25 --to 1 --process waits -o part.html 2>/dev/null
compare slower halves longer
compare broken halves failed

for cpu in spr icx; do
    "$cpu" hotprof collect --level 3 -o "$cpu.json" ./halves 300 2>/dev/null
done
hotprof report "$(id_of spr)" -o spr.html
spr hotprof collect --by-function -o by_function.json ./halves 600 2>/dev/null
hotprof report "$(id_of by_function)" -o by_function.html 2>/dev/null
compare trees spr icx --by topdown --threshold 0.01

for name in known slower; do
    make_run "bench_$name" bench "$BUILD/bench_$name" --filter 'plain|range' --repetitions 7 --warmup 1ms
done
compare benchmarks bench_known bench_slower
hotprof bench "$BUILD/bench_faulty" --filter 'first|crashes' --repetitions 6 --profile \
    -o faulty.html 2>/dev/null || true
