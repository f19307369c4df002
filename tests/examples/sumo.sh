#!/bin/sh
# Checks the C++ game's port: its size, the manual's copy of it, a recording, and a match between two
# processes. The host listens on 127.0.0.1, at a port that the system picks.
# Usage, from the top of the checkout: sumo.sh PLAYED_GAME
set -eu
patch=demo/examples/sumo.patch
game=$1
export SDL_VIDEODRIVER=dummy SDL_RENDER_DRIVER=software

fail() {
    tail "$game"-*.log >&2
    echo "sumo: $*" >&2
    exit 1
}

# play MODE ARGUMENT
play() {
    timeout 60 "$game" "$1" "$2" >"$game-$1.log" 2>&1 || fail "the game failed to $1"
    ! grep -q '^chipmunk_ext\|differs' "$game-$1.log" || fail "there were warnings in $1"
    grep -q 'takes bout \([2-9]\|[1-9][0-9]\)' "$game-$1.log" || fail "too few levels ended in $1"
}

rm -f "$game"-*.log
: >"$game-host.log"
! grep -q 'cpx[A-Z]\|CPX_' demo/examples/sumo.cpp || fail "the game as written must be plain Chipmunk"
added=$(sed -n '3,${/^+/p}' $patch | wc -l)
echo "sumo: the port adds or changes $added lines"
[ "$added" -le 11 ] || fail "that is more than eleven"
# shellcheck disable=SC2016 # Those are Markdown's backticks.
sed -n '/^--- sumo.cpp$/,/^```$/{/^```/!p}' docs/dropin.md | diff - $patch ||
    fail "docs/dropin.md (<) does not show the port (>)"

play record "$game.recording"
play play "$game.recording"
cmp "$game-record.log" "$game-play.log" || fail "the recording plays another game"
cat "$game-play.log"

play host 127.0.0.1:0 &
host=$!
until port=$(sed -n 's/^transport: waiting at port //p' "$game-host.log") && [ -n "$port" ]; do
    kill -0 $host 2>/dev/null || fail "the host did not start"
    sleep 0.05
done
play join "127.0.0.1:$port"
wait $host
grep hash "$game-host.log" | grep -Ff - "$game-join.log" || fail "the peers disagree"
