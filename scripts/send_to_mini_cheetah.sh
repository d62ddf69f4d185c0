#!/usr/bin/env bash
# Build a bundle that needs nothing installed, and put it on a robot. See docs/hardware/deployment.md.
# Usage: scripts/send_to_mini_cheetah.sh user@host|FOLDER [CONTROLLER]
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
"$root/scripts/setup.sh"

PYTHONPATH=$root exec "$root/.venv/bin/python" -Pm scripts.deploy "$@"
