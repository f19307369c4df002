#!/bin/sh
# Builds cpx-inspect with mingw, and puts it through inspect.sh under wine.
# Usage, from the top of the checkout: windows.sh BUILD_DIRECTORY CHIPMUNK_SOURCE WRITER
# shellcheck disable=SC2046,SC2086 # Flags and lists are split into words on purpose.
set -eu
# The directory and flags are those of tests/toolchains/windows.sh, so the two share one build.
work=$(cd "$1" && pwd)/windows
cc="x86_64-w64-mingw32-gcc -isystem $2/include -Ichipmunk_ext/include"
export WINEPREFIX="${work%/*}/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
export LC_ALL=C.UTF-8 # Wine decodes arguments and file names by the locale.
mkdir -p "$WINEPREFIX"
trap 'wineserver --kill || true' EXIT

make -s UNITY=1 BUILD="$work" CC="$cc" AR=x86_64-w64-mingw32-ar CFLAGS='-O0 -DCPX_BUILD_SHARED' \
    "$work/libchipmunk_ext.a"
$cc -std=gnu11 -w -DNDEBUG chipmunk_ext/inspect/*.c "$work/libchipmunk_ext.a" \
    $(find "$2/src" -name '*.c' ! -name cpHastySpace.c) -o "$work/cpx-inspect.exe"

# One server for all the runs, which would otherwise each wait for their own.
wineserver --persistent || true
wineboot --init >/dev/null 2>&1
sh tests/inspect/inspect.sh "$work/cpx-inspect.exe" "$3" "$work/inspect-test" wine
