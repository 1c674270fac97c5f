#!/bin/sh
# usage: run-example.sh TERMSIFT ADDRESS
# Starts the service, mines the example through it, prints the top terms, and keeps serving.
set -eu
termsift=$1 url=http://$2 example=$(dirname "$0")/../examples/pests

if curl -s --noproxy '*' -o /dev/null "$url/health"; then
    echo "Something is already listening on $2. Stop it, or run: make run LISTEN=127.0.0.1:8081" >&2
    exit 1
fi
TERMSIFT_LOG=${TERMSIFT_LOG:-termsift=warn} "$termsift" serve --listen "$2" &
server=$!
trap 'if kill "$server" 2>/dev/null; then wait "$server"; fi' EXIT
trap 'exit 0' INT TERM
until curl -sf --noproxy '*' -o /dev/null "$url/ready"; do
    kill -0 "$server" 2>/dev/null || exit 1
    sleep 0.1
done

call() {
    curl -sS --noproxy '*' ${TERMSIFT_KEY:+-H "Authorization: Bearer $TERMSIFT_KEY"} "$@"
}
job=$(call "$url/jobs?wait=60" -F log=@"$example/log.tsv" -F seeds=@"$example/seeds.txt" -F pages=@"$example/pages.jsonl")
id=$(echo "$job" | sed -n 's/^{"id":"\([^"]*\)","status":"succeeded".*/\1/p')
if [ -n "$id" ]; then
    printf '\nThe top terms of the example, from %s\n\n' "$url/jobs/$id/terms"
    call "$url/jobs/$id/terms?top=15" | grep -o '"term":"[^"]*"' | cut -d'"' -f4 | cat -n
else
    echo "The example did not succeed (once there are API keys, set TERMSIFT_KEY): $job" >&2
fi
printf '\ntermsift is serving on %s, with its API at %s/docs. Ctrl-C stops it.\n' "$url" "$url"
wait "$server"
