# shellcheck shell=bash
# Starts a private PostgreSQL server, so that the store's tests run against both databases.
postgres_directory=$(mktemp -d /tmp/hotprof-postgres-XXXXXX)
on_exit+=("$(printf '%q ' "$PWD/tests/store/postgres.sh" stop "$postgres_directory")")
HOTPROF_TEST_POSTGRES=$(tests/store/postgres.sh start "$postgres_directory")
export HOTPROF_TEST_POSTGRES
