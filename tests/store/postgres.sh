#!/usr/bin/env bash
# A throwaway PostgreSQL server in an empty directory, reached only through a socket there.
#   postgres.sh start DIRECTORY   prints its address
#   postgres.sh stop DIRECTORY    also removes what it wrote
set -euo pipefail
action=$1
directory=$(realpath "$2")
programs=$(printf '%s\n' /usr/lib/postgresql/*/bin | sort -V | tail -n 1)
cd /

# The server refuses to run as root.
as_owner=()
((EUID)) || as_owner=(setpriv --reuid=postgres --regid=postgres --clear-groups)

case $action in
start)
    chmod 700 "$directory"
    ((EUID)) || chown postgres: "$directory"
    "${as_owner[@]}" "$programs/initdb" --pgdata "$directory/data" --username hotprof \
        --auth trust --encoding UTF8 --locale C.UTF-8 --no-sync >/dev/null
    "${as_owner[@]}" "$programs/pg_ctl" start --silent --wait --pgdata "$directory/data" \
        --log "$directory/log" -o "-c listen_addresses= -c fsync=off -p 5432 -k $directory" >&2
    echo "postgresql:///postgres?host=$directory&port=5432&user=hotprof"
    ;;
stop)
    if [[ -e $directory/data/postmaster.pid ]]; then
        "${as_owner[@]}" "$programs/pg_ctl" stop --silent --pgdata "$directory/data" --mode immediate
    fi
    rm -rf "${directory:?}/data" "$directory/log" "$directory"/.s.PGSQL.*
    rmdir "$directory"
    ;;
*) exit 2 ;;
esac
