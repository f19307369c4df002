#!/bin/sh
# Builds and runs programs outside the checkout, in each way that a game can take the library. The
# git URL and the tarball hold the last commit, not the working tree.
# Usage, from the top of the checkout: consumers.sh TARBALL
set -eu
checkout=$PWD
tarball=$(realpath "$1")
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
cp -r tests/packaging/game "$work"

fail() {
    echo "packaging: $*" >&2
    exit 1
}

quietly() {
    "$@" >"$work/log" 2>&1 || { cat "$work/log" >&2 && fail "failed: $*"; }
}

# CMake would start a process of its own for each line of progress.
configure() {
    quietly cmake -DCMAKE_RULE_MESSAGES=OFF "$@"
}

needs() {
    readelf -d "$1" | grep NEEDED | grep -qF "[$2"
}

# The README's program against the install in $1, with pkg-config's flags alone.
run_readme() (
    program=$(awk -v directory="$work" -f docs/samples.awk README.md | sed 's/$/.c/' |
        xargs grep -l '^int main(' | head -n 1)
    cd "$work"
    flags=$(PKG_CONFIG_PATH="$1/lib/pkgconfig" pkg-config --cflags --libs chipmunk_ext)
    # pkg-config escapes spaces for a shell to read.
    eval "quietly cc '$program' $flags -o shared"
    eval "quietly cc -static '$program' $flags -o static"
    needs shared libchipmunk_ext.so.2] || fail "the program does not need the library by soname"
    LD_LIBRARY_PATH="$1/lib" ./shared >shared.txt || fail "the README's program failed, shared"
    ./static >static.txt || fail "the README's program failed, static"
    cmp shared.txt static.txt || fail "the static and shared libraries give different results"
)

# Configures, builds and runs the C++ game in $work/$1, with the other arguments as CMake's.
run_game() {
    build=$work/$1
    echo "packaging: a C++ game, by $1"
    shift
    configure -S "$work/game" -B "$build" "$@"
    quietly cmake --build "$build"
    quietly "$build/game"
}

echo "packaging: make install into DESTDIR, and the README's program against it"
quietly "$MAKE" install DESTDIR="$work/staging area" PREFIX="$work/prefix"
[ ! -e "$work/prefix" ] || fail "make install wrote outside DESTDIR"
cp -a "$work/staging area$work/prefix" "$work/prefix"
quietly "$work/prefix/bin/cpx-inspect" tests/replay/samples/1.cpxreplay
quietly "$MAKE" uninstall DESTDIR="$work/staging area" PREFIX="$work/prefix"
! find "$work/staging area" -name '*chipmunk*' -o -name 'cpx-*' | grep . || fail "make uninstall left those"

moved="$work/moved away"
mv "$work/prefix" "$moved"
run_readme "$moved"
run_game make-install -DCMAKE_PREFIX_PATH="$moved"

# The same for the game that takes the drop-in, which has no marks.
run_dropin() {
    build=$work/dropin-$1
    echo "packaging: the drop-in, by $1"
    shift
    configure -S "$checkout/tests/packaging/dropin" -B "$build" "$@"
    quietly cmake --build "$build"
    quietly "$build/game"
}

# That game against the install in $1, with pkg-config's flags and the installed cpx-mark.
run_marked() (
    echo "packaging: the drop-in, by pkg-config"
    cd "$work/dropin-make-install"
    export PKG_CONFIG_PATH="$1/lib/pkgconfig" LD_LIBRARY_PATH="$1/lib:."
    compile="quietly '$1/bin/cpx-mark' c++ -std=c++17 $(pkg-config --cflags chipmunk_ext-dropin) -c"
    eval "$compile '$checkout/tests/packaging/dropin/game.cpp'"
    eval "$compile '$checkout/tests/packaging/dropin/assets.cpp' -DCPX_DROPIN_NO_REDIRECT"
    eval "quietly c++ game.o assets.o -L. -lother $(pkg-config --libs chipmunk_ext-dropin) -o marked"
    quietly ./marked
)
run_dropin make-install -DCMAKE_PREFIX_PATH="$moved"
run_marked "$moved"

finds() {
    cmake -S "$work/game" -B "$work/make-install" -DWANTED="$1" >"$work/log" 2>&1
}
for wanted in 2 2.0.0...2.0.0 '1...<3' 2...3; do
    finds "$wanted" || fail "find_package refused this version for $wanted"
done
for wanted in 1 2.99 3 1...1.9 '1...<2' 2.99...3; do
    ! finds "$wanted" || fail "find_package took this version for $wanted"
done
quietly finds 2

# The .pc file in the directory $1 must name that one for the library, and $2 for the headers.
expect_pc() {
    for expected in "libdir=$1" "includedir=$2"; do
        found=$(PKG_CONFIG_PATH="$1/pkgconfig" pkg-config --variable="${expected%%=*}" chipmunk_ext |
            xargs)
        [ "$(realpath "$found")" = "$(realpath "${expected#*=}")" ] || fail "$1's .pc file names $found"
    done
}
quietly "$MAKE" install DESTDIR=/ PREFIX="$work/shallow/" LIBDIR="$work/shallow/lib/deeper"
mv "$work/shallow" "$work/deep"
expect_pc "$work/deep/lib/deeper" "$work/deep/include"
quietly "$MAKE" install DESTDIR=/ PREFIX="$work/in side" LIBDIR="$work/outside"
expect_pc "$work/outside" "$work/in side/include"

configure -S chipmunk_ext -B "$work/library" -DCMAKE_BUILD_TYPE=Debug -DCPX_UNITY=ON \
    -DCMAKE_INSTALL_PREFIX="$work/configured" -DCMAKE_INSTALL_LIBDIR=lib
quietly cmake --build "$work/library"
quietly cmake --install "$work/library"
(cd "$work" && quietly cmake --install library --prefix given)
mv "$work/given" "$work/cmake"
for prefix in "$work/configured" "$work/cmake"; do expect_pc "$prefix/lib" "$prefix/include"; done
quietly "$work/cmake/bin/cpx-inspect" tests/replay/samples/1.cpxreplay
run_game cmake-install -DCMAKE_PREFIX_PATH="$work/cmake"
for file in pkgconfig/chipmunk_ext-dropin.pc cmake/chipmunk_ext/dropin.cmake \
    cmake/chipmunk_ext/dropin.map cmake/chipmunk_ext/cpx-mark ../bin/cpx-mark; do
    cmp "$moved/lib/$file" "$work/cmake/lib/$file" || fail "make and CMake install another $file"
done
run_game make-install -Dchipmunk_ext_DIR="$work/cmake/lib/cmake/chipmunk_ext"
! grep -F "$moved" "$work/make-install/CMakeFiles/game.dir/flags.make" \
    "$work/make-install/CMakeFiles/game.dir/link.txt" || fail "the game kept the install that it left"

# This one compiles the library file by file, in spite of the game's own unity build.
run_game git -DFETCH="GIT_REPOSITORY;file://$checkout;GIT_TAG;$(git rev-parse HEAD)" \
    -DOWN_CHIPMUNK=ON -DCMAKE_C_FLAGS=-ffast-math -DCMAKE_UNITY_BUILD=ON
! needs "$work/git/game" libchipmunk.so || fail "the game's own Chipmunk was not used"

run_game tarball -DFETCH="URL;$tarball" -DBUILD_SHARED_LIBS=ON -DCPX_UNITY=ON
needs "$work/tarball/game" libchipmunk_ext.so.2] || fail "BUILD_SHARED_LIBS was ignored"

run_game subdirectory -DVENDORED="$checkout/chipmunk_ext" -DOWN_CHIPMUNK=ON -DBUILD_SHARED_LIBS=ON \
    -DCPX_UNITY=ON
needs "$work/subdirectory/chipmunk_ext/libchipmunk_ext.so" libchipmunk.so ||
    fail "the shared library has a copy of Chipmunk of its own"
run_dropin subdirectory -DVENDORED="$checkout/chipmunk_ext" -DCPX_UNITY=ON

# Compiles the library's header against a Chipmunk that claims the version $1.$2.$3.
compile_as() {
    mkdir -p "$work/claimed/chipmunk"
    {
        echo '#include_next <chipmunk/chipmunk.h>'
        printf '#undef CP_VERSION_%s\n' MAJOR MINOR RELEASE
        printf '#define CP_VERSION_%s %s\n' MAJOR "$1" MINOR "$2" RELEASE "$3"
    } >"$work/claimed/chipmunk/chipmunk.h"
    cc -fsyntax-only -I"$work/claimed" -x c chipmunk_ext/include/chipmunk_ext/types.h 2>&1
}

echo "packaging: Chipmunk's versions"
quietly compile_as 7 0 2
quietly compile_as 1 0 0
compile_as 7 0 1 | grep -q 'error.*needs Chipmunk 7.0.2' || fail "7.0.1 was not refused"
compile_as 8 0 0 | grep -q 'error.*needs Chipmunk 7.0.2' || fail "8 was not refused"
compile_as 2 0 1 | grep -q 'error.*Munk2D 2' || fail "Munk2D 2 was not refused by name"
