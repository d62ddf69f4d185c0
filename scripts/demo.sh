#!/usr/bin/env bash
# Show the robot standing up, trotting, turning and stopping. Without a display, print the result.
set -euo pipefail
root=$(dirname "${BASH_SOURCE[0]}")/..
"$root/scripts/setup.sh"

if [[ -n ${DISPLAY:-}${WAYLAND_DISPLAY:-} || $OSTYPE == darwin* ]]; then
    status=0
    "$root/.venv/bin/cheetah-sim" --demo "$@" || status=$?
    [[ $status == 1 && $# == 0 ]] || exit "$status"
    echo "The window did not work, so the demo runs without it." >&2
else
    echo "There is no display, so the demo runs without its window." >&2
fi
exec "$root/.venv/bin/cheetah-sim" run demo "$@"
