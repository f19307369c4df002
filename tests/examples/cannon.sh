#!/bin/sh
# Checks the example game's port: its size, the manual's copy of it, and that it plays and replays.
# Usage, from the top of the checkout: cannon.sh PLAYED_GAME PLAYED_GAME_WITH_A_MARK_LEFT_OUT
set -eu
patch=demo/examples/cannon.patch
export SDL_VIDEODRIVER=dummy SDL_RENDER_DRIVER=software

fail() {
    echo "cannon: $*" >&2
    exit 1
}

! grep -q 'cpx[A-Z]\|CPX_' demo/examples/cannon.c || fail "the game as written must be plain Chipmunk"

# Lines added and lines removed both count, unless they differ only by the mark.
changed=$(sed -n '3,$s/^[-+]\(CPX_STATE \)\{0,1\}//p' $patch | sort | uniq -u | wc -l)
echo "cannon: besides its marks, the port adds or removes $changed lines"
[ "$changed" -le 10 ] || fail "that is more than ten"

# shellcheck disable=SC2016 # Those are Markdown's backticks.
sed -n '/^--- cannon.c$/,/^```$/{/^```/!p}' docs/dropin.md | diff - $patch ||
    fail "docs/dropin.md (<) does not show the port (>)"

# The recording is played with another seed, and must draw the same pictures.
"$1" 1 record "$1.replay" >"$1.recorded" || fail "$(cat "$1.recorded")"
"$1" 2 play "$1.replay" >"$1.played" || fail "$(cat "$1.played")"
cat "$1.recorded"
grep 'the film' "$1.recorded" | grep -qxFf - "$1.played" || fail "its recording shows another film"
echo "cannon: its recording of $(wc -c <"$1.replay") bytes plays the same film"
"$2" 1 | grep -q 'replay first differs\|another picture' || fail "an unmarked variable went unnoticed"
