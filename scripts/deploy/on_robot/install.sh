#!/usr/bin/env bash
# Compile for this computer's processor, so that a start never has to.
set -euo pipefail
source "$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")/environment.sh"
cd "$release"

if ! "$python" -c ''; then
    echo "Error: the bundle's Python does not run on $(uname -m). See --arch and --glibc." >&2
    exit 1
fi
"$python" -m compileall -j 0 python/lib &>/dev/null || true # some data files end in .py
"$python" -Pm robot.precompile "$(<CONTROLLER)" controller

cat >cheetah.service <<UNIT
[Unit]
Description=Quadruped controller. The motors stay off until the operator asks for them
Wants=network-online.target
After=network-online.target

[Service]
ExecStart="${root//%/%%}/run_mc.sh"
LimitRTPRIO=90
LimitMEMLOCK=infinity
# Every process gets SIGTERM, and time to end. The watchdog takes it to damp the legs and switch them
# off. With "mixed", it would get SIGKILL as soon as the controller crashed.
KillMode=control-group
TimeoutStopSec=30

[Install]
WantedBy=multi-user.target
UNIT
