#!/bin/sh
# Runs cpx-inspect as a user would. Usage: inspect.sh TOOL WRITER DIRECTORY [EMULATOR]
set -eu
emulator=${4:-env}
tool=$(realpath "$1")
writer=$(realpath "$2")
mkdir -p "$3"
cd "$3"
"$writer" >/dev/null

fail() {
    echo "inspect-test failed: $1" >&2
    cat out.txt >&2
    exit 1
}

# run STATUS ARGUMENTS...
run() {
    wanted=$1 status=0
    shift
    "$emulator" "$tool" "$@" >out.txt 2>&1 || status=$?
    [ "$status" = "$wanted" ] || fail "'$*' exited with $status"
}

says() { grep -qF -- "$1" out.txt || fail "it does not say '$1'"; }

run 0 first.save
says 'frame 0, at 60 steps a second'
grep -q '^  shape  *5 ' out.txt || fail 'it does not count the shapes'
run 0 game.replay
says 'frames 0 to 920, 15.3 s'
says 'hashes       46'

run 0 --diff first.save first.save
[ ! -s out.txt ] || fail 'a save differs from itself'
run 1 --diff first.save second.save
says 'is 1 in the first save and 2.5 in the second'
says 'is 0 in the first save and 77 in the second'
run 2 --diff first.save game.replay
says 'takes two saves'

run 0 --json odd.save
says '"\"café\"\\\u000a\u00ff"'
says '-9223372036854775808'
says ': 0.1,'
says '"00ab"'
says '"a\u001bb\u009bc\u202ed"'
run 1 --diff first.save odd.save
says '"a?b?c?d"'
run 2 "$(printf 'a\302\233b')"
says '"a?b"'
says '(a?b)'
run 0 --json game.replay
says '"lastFrame": 920'
says '{"frame": 20, "player": 3, "bytes": "6869"}]'
says '{"frame": 900, "isStart": false'
if command -v jq >/dev/null; then
    [ "$(jq '.saves[0].tables.shape | length' out.txt)" = 5 ] || fail 'jq reads something else'
fi

# In no one code page, and with a letter that takes two units of UTF-16.
far='セーブ é ж 🎮'
mkdir -p "$far"
cp first.save "$far/$far.save"
run 0 "$far/$far.save"
says 'frame 0, at 60 steps a second'
run 1 --diff "$far/$far.save" second.save
run 0 --diff first.save "$PWD/$far/$far.save"
run 2 "$far/missing.save"
says "cannot read \"$far/missing.save\""
run 2 "$far"
says 'cannot read'

head -c "$(($(wc -c <game.replay) - 30))" game.replay >cut.replay
run 0 cut.replay
says 'saves        1,'
says 'never closed'
head -c 500 first.save >cut.save
run 2 --json cut.save
says 'cut short'
run 2 missing.save
says 'cannot read'
run 2
says 'Usage'
echo 'inspect-test passed'
