#!/bin/sh
# Installs PostgreSQL's programs unless they are there already. termsift runs its own cluster with them.
set -eu

for folder in "${TERMSIFT_POSTGRES_BIN:-}" /usr/lib/postgresql/*/bin /usr/pgsql-*/bin \
    /opt/homebrew/opt/postgresql*/bin /usr/local/opt/postgresql*/bin; do
    if [ -x "$folder/initdb" ]; then exit 0; fi
done
if command -v initdb >/dev/null; then exit 0; fi

if command -v apt-get >/dev/null; then
    as_root=$([ "$(id -u)" = 0 ] || echo sudo)
    echo "PostgreSQL is not installed. Installing it with: $as_root apt-get install postgresql" >&2
    $as_root apt-get update -q
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qy --no-install-recommends postgresql
elif command -v brew >/dev/null; then
    echo "PostgreSQL is not installed. Installing it with: brew install postgresql@17" >&2
    brew install postgresql@17
else
    echo "Install PostgreSQL 13 or later, or set TERMSIFT_POSTGRES_BIN to the folder of its programs." >&2
    exit 1
fi
