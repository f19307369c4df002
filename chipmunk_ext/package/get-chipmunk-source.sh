#!/bin/sh
# Unpacks Debian's source package of Chipmunk into a new directory.
# Usage: get-chipmunk-source.sh DIRECTORY
#
# apt works on private copies of its lists, so the system's set-up stays as it is and root is not
# needed.
set -eu

if ! command -v apt-get >/dev/null; then
    echo "This is not Debian or Ubuntu. Set CHIPMUNK_SOURCE to a directory with Chipmunk's source." >&2
    exit 1
fi

work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT
mkdir -p "$work/sources" "$work/lists/partial" "$work/cache" "$work/package"
for file in /etc/apt/sources.list /etc/apt/sources.list.d/*.list /etc/apt/sources.list.d/*.sources; do
    [ -f "$file" ] || continue
    sed -e 's/^deb\([[:space:]]\)/deb-src\1/' -e 's/^Types:.*/Types: deb-src/' "$file" >"$work/sources/${file##*/}"
done

private_apt() {
    apt-get -qq -o Dir::Etc::SourceList=/dev/null -o Dir::Etc::SourceParts="$work/sources" \
        -o Dir::State::Lists="$work/lists" -o Dir::Cache="$work/cache" \
        -o APT::Sandbox::User="$(id -un)" "$@"
}

# Some of the system's repositories may have no sources, and only one need have Chipmunk's.
private_apt update >"$work/log" 2>&1 || true
if ! (cd "$work/package" && private_apt source --download-only chipmunk >>"$work/log" 2>&1); then
    cat "$work/log" >&2
    echo "apt could not get Chipmunk's source. Set CHIPMUNK_SOURCE to a directory that has it." >&2
    exit 1
fi
mkdir "$work/unpacked"
tar -xf "$work"/package/chipmunk_*.orig.tar.* -C "$work/unpacked" --strip-components=1
mkdir -p "$(dirname "$1")"
mv "$work/unpacked" "$1"
