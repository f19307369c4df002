#!/bin/sh
# The drop-in in C++, with cpx-mark, under each compiler and linker.
# Usage, from the top of the checkout: cpp.sh STATIC_LIBRARY
# shellcheck disable=SC2086 # Compilers and flags are split into words on purpose.
set -eu
work=$(cd "$(dirname "$1")" && pwd)/toolchains
game=tests/packaging/dropin
flags='-Wall -Wextra -Wpedantic -Werror -Ichipmunk_ext/include -includechipmunk_ext/dropin.h'
mkdir -p "$work"
g++ -shared -fPIC $game/other.cpp -o "$work/libother.so"

for cxx in 'g++ -std=c++17 -O0' 'g++ -std=c++20 -O1 -flto -fuse-ld=gold' \
    'clang++ -std=c++17 -fsanitize=address -DSANITIZED'; do
    echo "toolchains: a C++ game with no marks, with $cxx"
    compile="sh chipmunk_ext/package/cpx-mark $cxx $flags -DCPX_DROPIN_PACKAGE -c"
    $compile $game/game.cpp -o "$work/game.o"
    $compile -DCPX_DROPIN_NO_REDIRECT $game/assets.cpp -o "$work/assets.o"
    $cxx "$work/game.o" "$work/assets.o" "$1" "$work/libother.so" -lchipmunk -ldl \
        -Wl,--version-script=chipmunk_ext/package/dropin.map -o "$work/game"
    said=$("$work/game" 2>&1) && [ "$(echo "$said" | grep destroyed)" = "destroyed 50" ] && continue
    echo "toolchains: the game failed: $said" >&2
    exit 1
done

echo "toolchains: C++ without the package's flags is told so"
g++ -Ichipmunk_ext/include -include chipmunk_ext/dropin.h -fsyntax-only -xc++ /dev/null 2>&1 |
    grep -q 'redirects nothing'
