# Runs on the target: unpacks the bundle on standard input into a new release of the folder $1.
# Until the last step, nothing that an earlier deployment uses is touched.
set -eu
fail() {
    echo "Error: $*" >&2
    exit 1
}
mkdir -p -- "$1"
cd -- "$1"
root=$(pwd -P)
for name in current previous run_mc.sh cheetah-robot; do
    [ -L "$name" ] || [ ! -e "$name" ] || fail "$root/$name is not ours. Choose another folder"
done
[ ! -e cheetah.service ] || grep -q '/run_mc.sh"$' cheetah.service ||
    fail "$root/cheetah.service is not ours. Choose another folder"
mkdir -p releases settings
exec 9>releases/.lock
flock --nonblock 9 || fail "another deployment to $root is under way"

release=$(mktemp -d "releases/$(date -u +%Y%m%dT%H%M%SZ).XXXX")
trap '[ "$(readlink current)" = "$release" ] || rm -rf "$root/$release"' EXIT
trap 'exit 1' HUP INT PIPE TERM
chmod 755 "$release"
tar --extract --no-same-owner --warning=no-timestamp --directory "$release"
(cd "$release" && sha256sum --check --quiet SHA256SUMS) || fail "the copy is incomplete"
nice "$release/install.sh"
if [ ! -e settings/key ]; then # made here, so that it is this user's and not root's
    (umask 077 && od -An -vN32 -tx1 /dev/urandom | tr -d ' \n' >"$release/key")
    mv "$release/key" settings/key
fi
sync --file-system .

point() { # a rename is atomic, and `ln -f` is not
    ln -sfn "$2" ".$1"
    mv -T ".$1" "$1"
}
[ ! -d current ] || point previous "$(readlink current)"
point current "$release"
for name in run_mc.sh cheetah-robot; do
    point "$name" "current/$name"
done
# A copy: `systemctl enable` would follow a link into a release, which a later deployment removes.
cp "$release/cheetah.service" .cheetah.service
mv -T .cheetah.service cheetah.service

for old in releases/????????T??????Z.????; do
    case $old in
    "$release" | "$(readlink previous)") ;;
    *) flock --nonblock "$old" rm -rf "$old" || echo "Kept $old, which is in use." ;;
    esac
done
echo "Installed in $root. Start it there with: sudo ./run_mc.sh"
