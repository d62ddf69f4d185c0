# Sourced by the other scripts. Sets $release, $root and $python, and keeps the bundle to itself.
release=$(dirname "$(readlink -f "${BASH_SOURCE[0]}")")
root=${release%/releases/*}
python=$release/python/bin/python3
unset PYTHONHOME PYTHONPATH
export PYTHONNOUSERSITE=1 PYTHONDONTWRITEBYTECODE=1 PYTHONUTF8=1
export XDG_CACHE_HOME=$release/cache
# These outlive a release, and are the same with sudo and without.
export XDG_CONFIG_HOME=$root/settings XDG_STATE_HOME=$root/logs MPLCONFIGDIR=$root/settings/plots
export CHEETAH_KEY_FILE=$root/settings/key
# A deployment never removes a release that is running.
exec 8<"$release"
flock --shared 8
