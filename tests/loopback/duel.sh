#!/usr/bin/env bash
# Plays the duel between processes. Every host listens on 127.0.0.1, at a port that the system picks,
# and every call goes to a host that this script started. The cases run side by side.
#
# Usage: duel.sh DEMO DIRECTORY, which holds the other programs and takes the logs.
set -euo pipefail

demo=$(realpath "$1")
cd "$2"
rm -f ./*.log
flags=(--headless --bind 127.0.0.1:0)

fail() {
    echo "loopback-test failed: $1" >&2
    tail -n 5 "$name"-*.log >&2
    exit 1
}

says() { grep -q "$2" "$name-$1.log" || fail "the $1 does not say '$2'"; }

# ends PROCESS STATUS: a crash or a hang gives another status.
ends() {
    local status=0
    wait "$1" || status=$?
    [ "$status" = "$2" ] || fail "a player ended with status $status, not $2"
}

end_players() {
    for player in $(jobs -p); do kill -KILL -- "-$player" 2>/dev/null || true; done
    wait 2>/dev/null
}

await_host() {
    until grep -q "$1" "$name-host.log"; do
        kill -0 "$host" 2>/dev/null || says host "$1"
        sleep 0.05
    done
}

# host FLAGS...: sets $host and $address. The time limit also gives each player a process group.
host() {
    : >"$name-host.log"
    timeout 60 "$demo" "${flags[@]}" --host "$@" >"$name-host.log" 2>&1 &
    host=$!
    await_host '127\.0\.0\.1:[1-9][0-9]*$'
    address=$(grep -o '127\.0\.0\.1:[0-9]*$' "$name-host.log")
}

# guest NAME FLAGS...: sets $guest.
guest() {
    timeout 60 "$demo" "${flags[@]}" --join "$address" "${@:2}" >"$name-$1.log" 2>&1 &
    guest=$!
}

# join FLAGS...: sets $joiner.
join() {
    guest joiner "$@"
    joiner=$guest
}

both_sides_and_a_late_spectator_agree() {
    host --frames 480 --delay 80 --loss 10
    join --frames 480 --delay 80 --loss 10
    await_host 'The game is on'
    sleep 2
    guest spectator --watch --frames 480 --delay 40 --loss 10
    for player in "$host" "$joiner" "$guest"; do ends "$player" 0; done
    says host '^duel: frame 480, hash'
    for side in host joiner spectator; do
        says "$side" "$(grep hash "$name-host.log")"
        says "$side" '^duel: [1-9][0-9]* rollbacks.*; 0 desyncs, 0 bad packets'
        ! grep -q '^cpx-demo:' "$name-$side.log" || fail "the $side complained"
    done
}

a_player_leaves() {
    host --frames 100000
    join --frames 30
    ends "$joiner" 0
    ends "$host" 1
    says host 'The other player has left'
}

a_player_vanishes() {
    host --frames 100000
    join --frames 100000
    await_host 'The game is on'
    disown "$joiner"
    kill -KILL -- "-$joiner"
    ends "$host" 1
    says host 'The other player has left'
}

a_third_player_is_turned_away() {
    host --frames 100000
    join --frames 100000
    await_host 'The game is on'
    guest third
    ends "$guest" 1
    says third 'player 1 is taken'
    await_host 'player 1 is taken'
}

a_desync_is_named_and_repaired() {
    host --frames 300 --delay 80 --loss 10
    ./cheat "$address" >"$name-cheat.log"
    ends "$host" 0
    for side in host cheat; do
        says "$side" 'differs from the host.*score.* is 10[0-9] in the first save and [0-9] in the'
    done
    says host '; 1 desyncs'
    says cheat '^teal has [0-9]\{1,2\}$'
}

# A stopped host keeps its port, but answers nothing.
a_host_is_busy_or_silent() {
    host
    kill -STOP -- "-$host"
    timeout 60 "$demo" --headless --host --bind "$address" >"$name-rival.log" 2>&1 &
    ends $! 1
    says rival 'port may be taken'
    join
    ends "$joiner" 1
    says joiner 'The host does not answer'
}

the_manuals_program_plays() {
    : >"$name-host.log"
    timeout 60 ./pucks host 127.0.0.1 0 >"$name-host.log" 2>&1 &
    host=$!
    await_host '^port [1-9]'
    timeout 60 ./pucks join 127.0.0.1 "$(sed -n 's/^port //p' "$name-host.log")" >"$name-joiner.log" 2>&1 &
    ends $! 0
    ends "$host" 0
    says host 'peer 1 has joined'
    says host '^hash [1-9a-f]'
    says joiner "$(grep hash "$name-host.log")"
}

a_build_lacks_enet() {
    ./cpx-demo-without-enet --headless --scene duel --frames 60 >"$name-player.log" 2>&1 ||
        fail 'it cannot play the bot'
    ./cpx-demo-without-enet "${flags[@]}" --host >"$name-host.log" 2>&1 &
    ends $! 1
    says host libenet-dev
}

cases=()
for name in both_sides_and_a_late_spectator_agree a_player_leaves a_player_vanishes \
    a_third_player_is_turned_away a_desync_is_named_and_repaired \
    a_host_is_busy_or_silent the_manuals_program_plays a_build_lacks_enet; do
    (
        trap end_players EXIT
        "$name"
        echo "ok: ${name//_/ }"
    ) &
    cases+=($!)
done
status=0
for case in "${cases[@]}"; do wait "$case" || status=1; done
[ "$status" = 0 ]
