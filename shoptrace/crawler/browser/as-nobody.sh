#!/bin/sh -e
# Starts $SHOPTRACE_BROWSER as the user nobody, because Chromium gives root no sandbox.
# Playwright's folder for the profile is root's alone. Of two such switches, the last one counts.
home=$(mktemp -d /tmp/shoptrace-browser-XXXXXX)
trap 'rm -rf "$home"' EXIT
chown 65534:65534 "$home"
setpriv --reuid 65534 --regid 65534 --clear-groups \
    env -i PATH="$PATH" HOME="$home" "$SHOPTRACE_BROWSER" "$@" --user-data-dir="$home"
