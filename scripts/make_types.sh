#!/usr/bin/env bash
# Make the Python bindings of lcm_types/*.lcm, beside them or in the folder given.
set -euo pipefail
export LC_ALL=C
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
out=${1:-$root/lcm_types}
PATH="$root/.venv/bin:$PATH"

lcm-gen --python --python-no-init --ppath "$out" "$root"/lcm_types/*.lcm
{
    echo '"""The LCM types of Cheetah-Software. scripts/make_types.sh writes every .py file here."""'
    echo
    for file in "$root"/lcm_types/*.lcm; do
        name=$(basename "$file" .lcm)
        echo "from .$name import $name as $name"
    done
} >"$out/__init__.py"
