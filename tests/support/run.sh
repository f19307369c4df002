#!/bin/sh
# Runs the suites of a Check program side by side. It prints all that a failing one printed, and
# otherwise one line. With CK_RUN_SUITE set it runs that suite alone, and hides nothing.
# Usage, from the top of the checkout: run.sh PROGRAM JOBS
set -eu
[ -z "${CK_RUN_SUITE-}" ] || exec "$1"
logs=$1.logs
rm -rf "$logs" && mkdir "$logs"
suites=$("$1" --list)

# shellcheck disable=SC2016 # The inner shell expands them.
echo "$suites" | sort -u | xargs -P "$2" -n 1 sh -c \
    'CK_RUN_SUITE=$2 "$0" >"$1/$2.failed" 2>&1 && mv "$1/$2.failed" "$1/$2.passed" || true' "$1" "$logs"

status=0
for log in "$logs"/*.failed; do
    [ -e "$log" ] || continue
    cat "$log"
    echo "Failed: ${CPX_SOAK:+CPX_SOAK=1 }CK_RUN_SUITE=$(basename "$log" .failed) $1"
    status=1
done >&2
[ $status = 0 ] || exit 1
sed -n 's/^100%: Checks: \([0-9]*\),.*/\1/p' "$logs"/*.passed |
    awk -v program="$1" '{ tests += $1 } END { print program ": " tests " tests passed"; exit !tests }'
