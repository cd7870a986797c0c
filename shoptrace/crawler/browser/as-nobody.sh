#!/bin/sh -e
# Starts $SHOPTRACE_BROWSER as the user nobody, because Chromium gives root no sandbox.
# A browser holds a lock on its folder, so one without a lock was left by a kill.
find /tmp/ -maxdepth 1 -name 'shoptrace-nobody-*' -type d -user 65534 \
    -exec flock --nonblock {} rm -rf {} \; || true
home=$(mktemp -d /tmp/shoptrace-nobody-XXXXXX)
trap 'rm -rf "$home"' EXIT
trap exit HUP INT TERM
exec 9< "$home"
flock 9
chown 65534:65534 "$home"
# Playwright's folder for the profile is root's alone. Of two such switches, the last one counts.
setpriv --reuid 65534 --regid 65534 --clear-groups env -i PATH="$PATH" HOME="$home" TMPDIR="$home" \
    "$SHOPTRACE_BROWSER" "$@" --user-data-dir="$home"
