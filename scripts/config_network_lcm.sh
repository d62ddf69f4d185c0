#!/usr/bin/env bash
# Route LCM's multicast through the adapter between the operator and the robot, until the next boot.
# Usage: sudo ./config_network_lcm.sh [ADAPTER]
# With no ADAPTER it takes that of a route which is already there; or else the one on 10.0.0.x, where
# a Mini Cheetah is; or else the only wired one that has an address. It never picks Wi-Fi by itself.
set -euo pipefail
group=224.0.0.0/4

fail() {
    echo "Error: $*" >&2
    exit 1
}

with_address() {
    ip -4 -oneline address show up scope global "$@" | awk '{print $2}' | sort -u
}

wired() {
    local name
    for name in $(with_address); do
        [[ $name == wl* || -d /sys/class/net/$name/wireless ]] ||
            [[ $name =~ ^(docker|br-|virbr|veth|tun|tap|wg|tailscale|zt) ]] || echo "$name"
    done
}

[[ ${1:-} != -I ]] || shift # as Cheetah-Software's script takes it
if [[ ${1:-} == -* || $# -gt 1 ]]; then
    sed -n '2,5s/^# //p' "${BASH_SOURCE[0]}"
    [[ $1 == -h || $1 == --help ]] && exit 0 || exit 2
fi
command -v ip >/dev/null || fail "this needs the program ip, from Linux's iproute2"
routed=$(ip -4 route show exact $group | sed -n '1s/.*dev \([^ ]*\).*/\1/p')
adapter=${1:-$routed}
[[ $adapter ]] || adapter=$(with_address to 10.0.0.0/24)
[[ $adapter ]] || adapter=$(wired)
if [[ -z $adapter || $adapter == *$'\n'* ]] || ! ip link show dev "$adapter" &>/dev/null; then
    names=$(ip -oneline link show | awk -F '[:@] *' '{print $2}' | xargs)
    fail "cannot tell which adapter to use for LCM${1:+: there is no $1}. Name one of: $names"
fi
if [[ $adapter != "$routed" ]]; then
    ip link set dev "$adapter" multicast on && ip route replace $group dev "$adapter" ||
        fail "could not route LCM through $adapter. Is it up, and did you use sudo?"
fi
echo "LCM goes through $adapter."
