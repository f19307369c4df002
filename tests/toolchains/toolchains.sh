#!/bin/sh
# What depends on the game's toolchain: CPX_STATE's sections, dropin.h's macros, the memory checkers'
# view of a heap, and the C++ allocator. The library is the ordinary build throughout.
# Usage, from the top of the checkout: toolchains.sh BUILD_DIRECTORY
# shellcheck disable=SC2086 # Compilers and flags are split into words on purpose.
set -eu
build=$(cd "$1" && pwd)
work=$build/toolchains
here=tests/toolchains
flags='-g -Wall -Wextra -Wpedantic -Wshadow -Werror -Ichipmunk_ext/include'
static="$build/libchipmunk_ext.a -lchipmunk -lm"
marks="-include chipmunk_ext/dropin.h $here/marks.c $here/marks_elsewhere.c"
mkdir -p "$work"

fail() {
    cat "$work/output" >&2
    echo "toolchains: $*" >&2
    exit 1
}

run() {
    "$@" >"$work/output" 2>&1
}

for cc in gcc clang; do
    for options in '-std=c99 -O0 -fcommon' '-std=gnu11 -O2 -no-pie -fno-pie -D_GNU_SOURCE' \
        '-std=c99 -D_XOPEN_SOURCE=600' -std=c2x \
        '-O2 -flto -fdata-sections -Wl,--gc-sections' '-O1 -fsanitize=address,undefined'; do
        echo "toolchains: marked variables with $cc $options"
        $cc $flags $options $marks $static -o "$work/marks"
        run "$work/marks" || fail "the game failed"
    done
    echo "toolchains: marked variables with $cc and the shared library"
    $cc $flags $marks -L"$build" -Wl,-rpath,"$build" -lchipmunk_ext -lchipmunk -lm -o "$work/marks"
    run "$work/marks" || fail "the game failed"
done

# The arguments are the sizes to try, the checker's words for a bad write, and the command.
expect_found() {
    sizes=$1 words=$2
    shift 2
    for size in $sizes; do
        run "$@" none "$size" || fail "a correct game was faulted, with blocks of $size"
        for way in overrun freed undone shrunk; do
            if run "$@" $way "$size" || ! grep -q "$words" "$work/output"; then
                fail "\"$way\" went unnoticed, with blocks of $size"
            fi
        done
    done
}

for cc in gcc clang; do
    echo "toolchains: $cc's AddressSanitizer sees into the heap"
    $cc $flags -fsanitize=address $here/misuse.c $static -o "$work/misuse"
    ASAN_OPTIONS=symbolize=0 expect_found '13 32 4096 9000' 'WRITE of size 1' "$work/misuse"
done
echo "toolchains: so does valgrind"
gcc $flags $here/misuse.c $static -o "$work/misuse"
expect_found 32 'Invalid write of size 1' valgrind -q --error-exitcode=1 "$work/misuse"

for cxx in 'g++ -std=c++11' 'clang++ -std=c++20 -fsanitize=address'; do
    echo "toolchains: containers with $cxx"
    $cxx $flags $here/containers.cpp $static -o "$work/containers"
    run "$work/containers" || fail "the game failed"
done
