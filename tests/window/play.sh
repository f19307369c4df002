#!/usr/bin/env bash
# Plays the demo with real key and mouse events, and checks the window's title and pixels.
# Every check waits for its condition, so a slow machine only makes the run longer.
#
# Usage: play.sh DEMO DIRECTORY, on an X display of its own. Screenshots go to DIRECTORY.
set -euo pipefail

demo=$(realpath "$1")
mkdir -p "$2"
cd "$2"
rm -f ./*.bmp ./*.png ./*.save ./*.replay
export SDL_VIDEODRIVER=x11
window='' game=''
trap '[ -z "$game" ] || kill "$game" 2>/dev/null || true' EXIT

fail() {
    echo "window-test failed: $1. The title was '$(title)'; see $PWD." >&2
    [ ! -s errors.txt ] || cat errors.txt >&2
    exit 1
}

# expect WHAT COMMAND...: retries the command until it succeeds.
expect() {
    local what=$1 deadline=$((SECONDS + 60))
    shift
    until "$@"; do
        [ $SECONDS -lt $deadline ] || fail "$what"
        sleep 0.1
    done
    echo "ok: $what"
}

title() { xdotool getwindowname "$window" 2>/dev/null || true; }
titled() { [[ $(title) == "chipmunk_ext: "$1 ]]; }
frame() { title | grep -o '[0-9]*$'; }
find_window() { window=$(xdotool search --onlyvisible --name '^chipmunk_ext: ' 2>/dev/null); }
has_quit() { ! kill -0 "$game" 2>/dev/null; }

key() { xdotool key "$@"; }
point() { xdotool mousemove --window "$window" "$1" "$2"; }
click() { point "$1" "$2" && xdotool click 1; }
shoot() { import -silent -window "$window" "$1"; }

# shows X Y TEST: whether that pixel passes a test of its r, g and b, which are from 0 to 1.
shows() { shoot last.png && [ "$(convert last.png -crop "1x1+$1+$2" -format "%[fx:$3]" info:)" = 1 ]; }
hero='r > 0.95 && g > 0.9 && b > 0.8 && b < 0.9'

stage_digest() { convert "$1" -crop 1280x600+0+48 -depth 8 rgb:- | cksum; }

# Whether the stage is, pixel for pixel, what a run with no window draws after that many frames.
matches_frame() {
    [ -e "frame-$1.bmp" ] || "$demo" --headless --frames "$1" --screenshot "frame-$1.bmp" >/dev/null
    shoot last.png && [ "$(stage_digest last.png)" = "$(stage_digest "frame-$1.bmp")" ]
}

pause() { key p && expect 'P pauses' titled '*, paused at frame *' >/dev/null; }
resume() { key p && expect 'P resumes' titled '*, playing' >/dev/null; }
plays_past() { resume && sleep 1 && pause && [ "$(frame)" -gt "$1" ]; }

rewinds_to_start() {
    xdotool keydown r
    expect 'R rewinds' titled 'factory, rewinding' >/dev/null
    sleep 1
    xdotool keyup r
    expect 'letting go of R ends the rewind' titled '*, paused at frame *' >/dev/null
    [ "$(frame)" = 0 ]
}

check_time_controls() {
    pause
    expect 'P pauses and resumes' plays_past 10
    key BackSpace
    expect 'Backspace restarts' titled 'factory, paused at frame 0'
    key period period period period
    expect 'single steps go forward' titled 'factory, paused at frame 4'
    key comma
    expect 'a single step goes back' titled 'factory, paused at frame 3'
    expect 'the game plays on' plays_past 330
    shoot before.png
    matches_frame 0 && fail 'nothing moved'

    xdotool keydown r
    expect 'a rewind tints the stage' shows 1220 220 'b > 0.3 && b > 1.8 * g'
    shoot during.png
    xdotool keyup r
    expect 'a rewind reaches the start' rewinds_to_start
    expect 'the rewound picture is the first one' matches_frame 0

    # While the history is short, the timeline's 724 pixels from x = 428 are 1,200 frames.
    point 428 676 && xdotool mousedown 1 && point 500 676 && point 609 660 && xdotool mouseup 1
    expect 'dragging the timeline seeks' titled 'factory, paused at frame [1-9]??'
    expect 'the sought picture is right' sought_picture_matches
    shoot after.png
}

sought_picture_matches() { [ "$(frame)" -ge 300 ] && matches_frame "$(frame)"; }

check_saving() {
    local saved
    saved=$(frame)
    key F5
    expect 'F5 saves' test -s cpx-demo-factory.save
    key BackSpace
    expect 'Backspace restarts after it' titled 'factory, paused at frame 0'
    key F9
    expect 'F9 loads' titled "factory, paused at frame $saved"
}

# The timeline's 724 pixels are now the whole replay.
check_replay() {
    "$demo" --headless --frames 1448 --record factory.replay >/dev/null
    "$demo" --play factory.replay >output.txt 2>errors.txt &
    game=$!
    expect 'a replay opens' find_window
    xdotool windowfocus --sync "$window"
    pause
    point 1100 676 && xdotool mousedown 1 && point 900 676 && point 790 676 && xdotool mouseup 1
    expect "dragging a replay's timeline seeks" titled 'factory, paused at frame 72[2-6]'
    expect "the replay's picture is right" matches_frame "$(frame)"
    shoot replay.png
    key Escape
    wait "$game" || fail "the demo exited with status $?"
    game=''
}

check_hero() {
    key 3
    expect '3 opens the rewind scene' titled 'rewind, playing'
    expect 'the hero is at the start' shows 120 635 "$hero"
    point 120 630 && xdotool mousedown 1 && point 140 400 && point 150 200
    expect 'the mouse lifts the hero' shows 137 205 "$hero"
    xdotool mouseup 1 keydown Left
    expect 'the arrow key walks the hero to the wall' shows 6 635 "$hero"
    xdotool keyup Left
    shoot hero.png
}

check_building() {
    local floor='b > 0.34 && b < 0.7' ground='b < 0.3'
    key 5
    expect '5 opens the depot' titled 'depot, playing'
    point 260 468 && xdotool mousedown 1 && point 380 468 && point 500 468 && xdotool mouseup 1
    expect 'a drag lays a belt' shows 420 456 "$floor"
    shoot depot.png
    point 300 468 && xdotool click 3
    expect 'a right click removes it' shows 420 456 "$ground"
    xdotool keydown r
    expect 'R rewinds the depot' titled 'depot, rewinding'
    xdotool keyup r
}

check_puzzle() {
    local green='g > 0.8 && r < 0.65'
    key 7
    expect '7 opens the puzzle' titled 'puzzle, playing'
    click 900 330
    expect 'a click moves the slow zone' shows 900 330 'b > 0.9 && r < 0.5'
    xdotool click --repeat 3 3
    expect 'right clicks skip to the room with the key' shows 655 592 "$green"
    shoot puzzle.png
}

check_duel() {
    local red='r > 0.9 && g < 0.5' violet='b > 0.9 && g < 0.6'
    key 6
    expect '6 opens the duel' titled 'duel, playing'
    xdotool keydown Left
    expect 'the arrow key runs into the bin, which throws the player up' shows 22 305 "$red"
    xdotool keyup Left
    click 1250 700
    expect 'a slider follows the mouse' shows 1230 700 "$violet"
    key l l
    expect 'L brings the loss round again' shows 1230 700 'b < 0.4'
    shoot duel.png
    key p
    expect 'P pauses the duel' titled 'duel, paused'
    key BackSpace
    expect 'Backspace starts it again' titled 'duel, playing'
    click 70 24
    expect 'a tab leads back' titled 'factory, playing'
}

# By the keys' places, since the layout has no R or P: X numbers those 27 and 33.
check_layout() {
    setxkbmap ru
    key 33
    expect 'P pauses in Russian' titled '*, paused at frame *'
    xdotool keydown 27
    expect 'R rewinds in Russian' titled '*, rewinding'
    xdotool keyup 27 key 33
    expect 'both let go in Russian' titled '*, playing'
    setxkbmap us
}

check_resizing() {
    # The picture is now 960 by 540, 130 pixels down.
    xdotool windowsize "$window" 960 800
    expect 'the picture is fitted to a new size' shows 5 606 "$hero"
    click 142 148
    expect 'a click on a tab opens its scene' titled 'belts, playing'
    shoot resized.png
    key 4
    expect '4 opens the stress scene' titled 'stress, playing'
    key h
    expect 'H opens the help' titled 'stress, help'
    shoot help.png
    key Escape
    expect 'Esc closes the help' titled 'stress, playing'
}

check_scripted_runs() {
    local flags=(--scene belts --frames 40 --rewind 15) shown unseen
    shown=$("$demo" "${flags[@]}" | grep '^belts: frame 25, hash ')
    unseen=$(env -u DISPLAY -u WAYLAND_DISPLAY -u SDL_VIDEODRIVER -u XDG_RUNTIME_DIR \
        "$demo" "${flags[@]}" 2>&1)
    [[ $unseen == *"$shown"* ]] || fail 'a window changes the result'
    [[ $unseen == *'no display'* && -s cpx-demo.bmp ]] || fail 'no display goes unmentioned'
    unseen=$(CPX_DEMO_FONT=missing.ttf "$demo" --headless --frames 1 2>&1)
    [[ $unseen == *'no font'* ]] || fail 'a missing font goes unmentioned'
    echo 'ok: scripted runs agree, and say what they lack'
}

"$demo" >output.txt 2>errors.txt &
game=$!
expect 'a window opens' find_window
xdotool windowfocus --sync "$window"
expect 'the factory plays' titled 'factory, playing'
check_time_controls
check_saving
check_building
check_puzzle
check_layout
check_duel
check_hero
check_resizing
key Escape
expect 'Esc quits' has_quit
wait "$game" || fail "the demo exited with status $?"
game=''
! grep '^cpx-demo:' errors.txt || fail 'the demo complained'
check_replay
check_scripted_runs
