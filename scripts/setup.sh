#!/usr/bin/env bash
# Make .venv at the root, and install the project into it. Does nothing if that is up to date.
# Usage: scripts/setup.sh [EXTRA...], such as `test` or `lint`. PYTHON chooses the interpreter.
set -euo pipefail
cd "$(dirname "${BASH_SOURCE[0]}")/.."

fail() {
    echo "Error: $*" >&2
    exit 1
}

is_recent() {
    "$1" -c 'import sys; sys.exit(sys.version_info < (3, 11))' 2>/dev/null
}

find_python() {
    local candidates=(python3 python3.{11..15} python) name
    [[ -z ${PYTHON:-} ]] || candidates=("$PYTHON")
    for name in "${candidates[@]}"; do
        if is_recent "$name"; then
            echo "$name"
            return
        fi
    done
    local found
    found=$("${candidates[0]}" --version 2>&1) || found="not there"
    fail "Python 3.11 or newer is needed, and ${candidates[0]} is $found." \
        "Install one, or give its path: PYTHON=/path/to/python3 scripts/demo.sh"
}

advice="On Debian or Ubuntu: sudo apt install python3-venv"
if ! is_recent .venv/bin/python; then
    python=$(find_python)
    echo "Making an environment in $PWD/.venv" >&2
    "$python" -m venv --clear .venv >&2 || fail "$python could not make $PWD/.venv. $advice"
fi

# Each extra has a stamp of what it was installed from. The path counts, as the install is editable.
wanted=$({ pwd -P; cat pyproject.toml constraints.txt; } | cksum)
stale=false
for part in project "$@"; do
    [[ $(cat ".venv/installed-$part" 2>/dev/null) == "$wanted" ]] || stale=true
done
$stale || [[ -e .venv/installing ]] || exit 0

if ! .venv/bin/python -m pip --version &>/dev/null; then
    .venv/bin/python -m ensurepip --default-pip >&2 || fail "$PWD/.venv has no pip. $advice"
fi

extras=$(IFS=,; echo "$*")
install=(.venv/bin/python -m pip install --quiet --disable-pip-version-check --prefer-binary)
install+=(--editable ".${extras:+[$extras]}")
if [[ -e .venv/installing ]]; then # the last try was cut short, and may have left half a package
    install+=(--force-reinstall)
    rm -f .venv/installed-*
fi
echo "Installing the project and what it needs. This takes a minute or two." >&2
touch .venv/installing
"${install[@]}" --constraint constraints.txt >&2 ||
    fail "pip could not install the tested versions; its reason is above. Run this again to retry."
for part in project "$@"; do
    echo "$wanted" >".venv/installed-$part"
done
rm .venv/installing
