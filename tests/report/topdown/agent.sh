# shellcheck shell=bash
# Steps of the agent's tests, which source this. Whatever is started here ends with the shell.

stop_all() {
    local pid
    for pid in $(jobs -p); do
        kill -KILL "$pid" 2>/dev/null || true
    done
    [[ ! -d pg ]] || bash "$SOURCE"/tests/store/postgres.sh stop pg
}
trap stop_all EXIT
set -eu

# A busy process with a name that nothing else has.
name=busy$$
start_target() {
    [[ -e $name ]] || cp /bin/sh "$name"
    nice "./$name" -c 'while :; do :; done' &
    target=$!
    until [[ $(</proc/$target/comm) == "$name" ]]; do sleep 0.01; done
}

stop_target() {
    kill "$target"
    wait "$target" || true
}

start_agent() {
    : >log
    hotprof agent --json -p "$name" "$@" >summary 2>>log &
    agent=$!
    await 1 Collecting
}

# await COUNT TEXT waits until that many lines of the log have the text.
await() {
    local deadline=$((SECONDS + 60))
    until (($(grep -c "$2" log) >= $1)); do
        ((SECONDS < deadline)) || { cat log >&2 && return 1; }
        sleep 0.02
    done
}

# Fails unless the agent exits with 0, well before its next collection would be due.
stop_agent() {
    kill "-${1:-TERM}" "$agent"
    timeout 20 tail --pid "$agent" -s 0.01 -f /dev/null
    wait "$agent"
}

# A server of our own, reached only through a socket in pg/.
start_postgres() {
    mkdir pg
    HOTPROF_DB=$(bash "$SOURCE"/tests/store/postgres.sh start pg)
    export HOTPROF_DB
}
