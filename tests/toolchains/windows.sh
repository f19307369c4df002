#!/bin/sh
# Builds Chipmunk, the library and the game of marks.c with mingw, and runs them under wine.
# Usage, from the top of the checkout: windows.sh BUILD_DIRECTORY CHIPMUNK_SOURCE
# shellcheck disable=SC2086 # Flags are split into words on purpose.
set -eu
work=$(cd "$1" && pwd)/windows
here=tests/toolchains
cc="x86_64-w64-mingw32-gcc -isystem $2/include -Ichipmunk_ext/include"
game="-Wall -Wextra -Werror -include chipmunk_ext/dropin.h $here/marks.c $here/marks_elsewhere.c"
export WINEPREFIX="${work%/*}/wine" WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml='
mkdir -p "$work"
trap 'wineserver --kill || true' EXIT

# shellcheck disable=SC2046
$cc -std=gnu99 -w -DNDEBUG -shared $(find "$2/src" -name '*.c' ! -name cpHastySpace.c) \
    -o "$work/chipmunk.dll"
make -s UNITY=1 BUILD="$work" CC="$cc" AR=x86_64-w64-mingw32-ar CFLAGS='-O0 -DCPX_BUILD_SHARED' \
    "$work/libchipmunk_ext.a"
$cc -shared -static-libgcc -Wl,--whole-archive "$work/libchipmunk_ext.a" -Wl,--no-whole-archive \
    "$work/chipmunk.dll" -o "$work/chipmunk_ext.dll"

for options in "-O0 $work/libchipmunk_ext.a" "-O2 -Wl,--gc-sections $work/chipmunk_ext.dll"; do
    echo "toolchains: marked variables with mingw ${options%% *} and ${options##*/}, under wine"
    $cc $game $options "$work/chipmunk.dll" -o "$work/marks.exe"
    # After a crash wine may exit with 0.
    wine "$work/marks.exe" >"$work/output" 2>&1 || true
    grep -q '^all rewound' "$work/output" || { cat "$work/output" && exit 1; }
done
