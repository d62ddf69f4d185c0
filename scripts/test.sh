#!/usr/bin/env bash
# Run the tests. Arguments go to pytest, with paths from the root: scripts/test.sh tests/robot
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."
scripts/setup.sh test

exec .venv/bin/python -m pytest --numprocesses auto --maxprocesses 4 --dist worksteal "$@"
