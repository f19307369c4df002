#!/bin/sh
# What the headers must make of each compiler and libc. Nothing is linked or run.
# Usage, from the top of the checkout: headers.sh BUILD_DIRECTORY
# shellcheck disable=SC2086 # Compilers and flags are split into words on purpose.
set -eu
# Chipmunk's headers alone: the rest of /usr/include is not for musl.
mkdir -p "$1/chipmunk-include"
ln -sfn /usr/include/chipmunk "$1/chipmunk-include/chipmunk"
includes="-Ichipmunk_ext/include -isystem $1/chipmunk-include"

fail() {
    echo "toolchains: $*" >&2
    exit 1
}

for cc in gcc musl-gcc; do
    echo "toolchains: dropin.h redirects every allocator that $cc's libc declares"
    for options in '' -std=c99 -std=c11 -std=c2x '-std=c11 -D_GNU_SOURCE' '-std=c11 -D_DEFAULT_SOURCE' \
        '-std=c99 -D_POSIX_C_SOURCE=200112L' '-std=c99 -D_POSIX_C_SOURCE=200809L' \
        '-std=c99 -D_XOPEN_SOURCE=500' '-std=c99 -D_XOPEN_SOURCE=600' '-std=c99 -D_XOPEN_SOURCE=700'; do
        game="$cc $options $includes -include chipmunk_ext/dropin.h -xc /dev/null"
        $game -Wall -Wextra -Werror -fsyntax-only
        libc=$(printf '#include <%s.h>\n' stdio stdlib string | $cc $options -E -xc -)
        macros=$($game -E -dM)
        for name in calloc strdup strndup getline getdelim reallocarray posix_memalign; do
            ! echo "$libc" | grep -q "[ *]$name *(" || echo "$macros" | grep -q "^#define $name cpx" ||
                fail "$name is not redirected by $cc $options"
        done
    done
done

# The arguments are more flags.
fuses() {
    echo 'double f(double a, double b, double c) { return a * b + c; }' |
        clang --driver-mode=cl --target=aarch64-pc-windows-msvc /O2 /fp:precise /Ichipmunk_ext/include \
            "$@" /c /clang:-S /clang:-o- /TC - | grep -q fmadd
}

echo "toolchains: portable_rounding.h stops clang-cl from fusing"
fuses || fail "clang-cl does not fuse even without the header, so this shows nothing"
! fuses /FIchipmunk_ext/portable_rounding.h || fail "clang-cl fuses"

echo "toolchains: no type has a name that Chipmunk's header brings in from Apple's"
apples='Boolean|Byte|Collection|Component|Duration|Fixed|Fract|Handle|Marker|Pattern|Picture|Point'
apples="$apples|Polygon|Ptr|Rect|Size|Style"
! grep -rnE --include='*.[ch]' "^(\} |typedef .*[ *])($apples);" chipmunk_ext demo || fail "rename it"
