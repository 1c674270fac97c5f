#!/usr/bin/env bash
# Checks every statement against the migrations, in a throwaway PostgreSQL, and records the answers in .sqlx, so that
# a build needs no database. With --check it changes nothing, and fails if .sqlx is stale.
#
# Usage: scripts/prepare-sql.sh [--check] [OPTIONS FOR CARGO]
set -euo pipefail
cd "$(dirname "$0")/.."

only_check=false
if [ "${1:-}" = --check ]; then
    only_check=true
    shift
fi

postgres_programs() {
    local folder
    for folder in "${TERMSIFT_POSTGRES_BIN:-}" /usr/lib/postgresql/*/bin /usr/pgsql-*/bin \
        /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin "$(dirname "$(command -v initdb)")"; do
        if [ -x "$folder/initdb" ]; then
            echo "$folder"
            return
        fi
    done
    echo "PostgreSQL is not installed; run: make postgres" >&2
    return 1
}

programs=$(postgres_programs)
# Not in TMPDIR, which may be too long for a socket's path, or closed to the server's user.
work=$(mktemp -d /tmp/termsift-sql.XXXXXX)
# Settings that are meant for another server must not reach this one.
unset "${!PG@}"

# PostgreSQL refuses to run as root.
server_user=
if [ "$(id -u)" = 0 ]; then
    server_user=$(id -un postgres 2>/dev/null || echo nobody)
    chown "$server_user" "$work"
fi

server() {
    local command=("$programs/$1" "${@:2}")
    if [ -n "$server_user" ]; then command=(runuser -u "$server_user" -- "${command[@]}"); fi
    (cd "$work" && LC_ALL=C "${command[@]}" >/dev/null)
}

clean_up() {
    if [ -e "$work/data/postmaster.pid" ]; then server pg_ctl stop --pgdata data --mode immediate || true; fi
    rm -rf "$work"
}
trap clean_up EXIT

server initdb --auth=trust --encoding=UTF8 --locale=C --username termsift --no-sync data
server pg_ctl start --pgdata data --log server.log --options "-k $work -c listen_addresses= -c fsync=off"
for migration in migrations/*.sql; do
    "$programs/psql" --no-psqlrc --quiet --set ON_ERROR_STOP=1 --host "$work" --username termsift --dbname postgres \
        --file "$migration"
done

# build.rs reads TERMSIFT_PREPARE_SQL. Its value is new each time, so the macros always run again. With the targets and
# features of `make lint`, no dependency is checked a second time.
mkdir "$work/queries"
DATABASE_URL="postgres://termsift@localhost/postgres?host=$work" TERMSIFT_PREPARE_SQL="$work/queries" \
    cargo check --workspace --all-targets "$@"

if [ -z "$(ls "$work/queries")" ]; then
    echo "cargo checked no statement, so .sqlx is left as it is" >&2
    exit 1
elif ! $only_check; then
    rm -rf .sqlx
    cp -R "$work/queries" .sqlx
elif ! diff -ru .sqlx "$work/queries"; then
    echo ".sqlx is stale; run: make sql" >&2
    exit 1
fi
