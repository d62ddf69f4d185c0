#!/usr/bin/env bash
# Usage: sudo ./run_mc.sh [CONTROLLER] [--robot NAME] [--adapter NAME] [OPTION...]
# Routes LCM, and starts the controller with the saved parameters and rig. The motors stay off until
# you ask for them. Other options go to the controller: --dry-run, --torque-limit, --rig, --log, and so on.
set -euo pipefail
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/environment.sh"

controller=$(<"$release/CONTROLLER")
if [[ $# -gt 0 && $1 != -* ]]; then
    controller=$1
    shift
    [[ ! -f $release/controller/${controller%:*} || -e ${controller%:*} ]] ||
        controller=$release/controller/$controller
elif [[ $controller == controller/* ]]; then
    controller=$release/$controller
fi

export LCM_DEFAULT_URL=${LCM_DEFAULT_URL:-udpm://239.255.76.67:7667?ttl=1}
robot=m adapter= url=$LCM_DEFAULT_URL options=()
while [[ $# -gt 0 ]]; do
    case $1 in
    -h | --help) exec sed -n '2,4s/^# //p' "${BASH_SOURCE[0]}" ;;
    --robot=* | --adapter=* | --lcm=*) set -- "${1%%=*}" "${1#*=}" "${@:2}" && continue ;;
    --robot) robot=${2:?needs a name} && shift ;;
    --adapter) adapter=${2:?needs a name} && shift ;;
    *://*) url=$1 && options+=("$1") ;;
    *) options+=("$1") ;;
    esac
    shift
done

if [[ $url == udpm://* ]] && ! "$release/config_network_lcm.sh" ${adapter:+"$adapter"}; then
    [[ -z $adapter ]] || exit 2
    echo "Going on without that route. To have one, add --adapter NAME." >&2
fi
exec "$python" -Pm robot "$controller" "$robot" r f ${options[@]+"${options[@]}"}
