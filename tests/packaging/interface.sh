#!/bin/sh
# Checks what the library offers a game and what it asks of Chipmunk.
# Usage, from the top of the checkout: interface.sh STATIC_LIBRARY SHARED_LIBRARY
set -eu
export LC_ALL=C
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

fail() {
    echo "packaging: $*" >&2
    exit 1
}

# The functions and variables that the text on standard input marks with the macro $1.
marked() {
    sed -n "s/^ *$1 [^(;]*[ *]\(cp[A-Za-z0-9_]*\) *[(;].*/\1/p" | sort -u
}

echo "packaging: each header alone, as C and as C++"
for header in chipmunk_ext/include/chipmunk_ext/*.h; do
    for compiler in 'gcc -xc -std=c99' 'clang -xc -std=c11' 'g++ -xc++ -std=c++11' \
        'clang++ -xc++ -std=c++20'; do
        printf '#include <chipmunk_ext/%s>\nint game;\n' "${header##*/}" |
            $compiler -Wall -Wextra -Wpedantic -Werror -Ichipmunk_ext/include -fsyntax-only - ||
            fail "$header does not compile alone with $compiler"
    done
done

echo "packaging: the library refuses fast-math, as gcc and as MSVC announce it"
for flag in -ffast-math -D_M_FP_FAST; do
    gcc "$flag" -Ichipmunk_ext/include -fsyntax-only chipmunk_ext/src/physics/step.c 2>&1 |
        grep -q 'error.*relies on infinities' || fail "$flag was not refused"
done

echo "packaging: the shared library exports the public functions and no more"
cat chipmunk_ext/include/chipmunk_ext/*.h | marked CPX_EXPORT >"$work/declared"
nm -D --defined-only --format=just-symbols "$2" | sort | diff "$work/declared" - ||
    fail "the exports (>) differ from the headers (<)"

echo "packaging: the fault tests call every public function"
for suite in arguments callbacks; do
    grep -oh 'cpx[A-Za-z0-9]*' tests/*/*"$suite".c | sort -u >"$work/called"
    ! comm -23 "$work/declared" "$work/called" | grep -vx 'cpxGetError\|cpxGetVersion\|cpx_.*\|cpxWorldNewRedirected' ||
        fail "the suites named *$suite.c leave those out"
done

echo "packaging: the static library defines only cpx names"
! nm --defined-only --extern-only --format=just-symbols "$1" | grep -v '^cpx' ||
    fail "those names could clash with a game's; make them static or start them with cpx"

echo "packaging: the library uses only what a Chipmunk DLL exports"
printf '#include <chipmunk/%s.h>\n' chipmunk chipmunk_unsafe | gcc -xc -M - | tr ' ' '\n' |
    grep /chipmunk/ | xargs cat | marked CP_EXPORT >"$work/public"
nm --undefined-only --format=just-symbols "$1" | sort -u >"$work/used"
grep -qx cpSpaceStep "$work/used" || fail "nm listed nothing that the library uses"
! grep '^cp[A-Z]' "$work/used" | comm -23 - "$work/public" | grep . ||
    fail "those are private to Chipmunk"
! grep -rlE 'chipmunk_(private|structs)\.h' chipmunk_ext demo | grep -v '^chipmunk_ext/src/\(physics\|track\)/' ||
    fail "only the core's folders may include Chipmunk's private headers"
