#!/usr/bin/env bash
# Unpacks the portable archive in a root that holds only glibc 2.28 and a program, and has an ordinary
# user profile that there. Usage, as root: portable.sh BUILD_DIRECTORY ARCHIVE
set -euo pipefail
source_dir=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
tools=$1/tools
root=$(mktemp -d)
trap 'rm -rf "$root"' EXIT
chmod 755 "$root"
mkdir -p "$root"/{lib64,opt/moved,proc,dev}
mkdir -m 1777 "$root/tmp"
for name in ld-linux-x86-64.so.2 lib{c.so.6,m.so.6,dl.so.2,rt.so.1,pthread.so.0}; do
    cp -L "$tools/x86_64-conda-linux-gnu/sysroot/lib64/$name" "$root/lib64"
done
tar -C "$root/opt/moved" --strip-components 1 -xzf "$2"
"$tools/bin/x86_64-conda-linux-gnu-gcc" -O1 -g -I"$source_dir" -o "$root/opt/app" \
    "$source_dir/tests/workloads/halves.c"
touch "$root/dev/null"

# shellcheck disable=SC2016
in_root() {
    unshare -m sh -c 'mount -t proc proc "$0/proc" && mount --bind /dev/null "$0/dev/null" &&
        exec env -i HOME=/tmp "$(command -v chroot)" --userspec 65534:65534 "$0" "$@"' \
        "$root" /opt/moved/bin/hotprof "$@"
}

expect() {
    local output
    output=$(in_root "${@:2}" 2>&1) || true
    grep -qE "$1" <<<"$output" || {
        printf 'portable: no "%s" from hotprof %s:\n%s\n' "$1" "${*:2}" "$output" >&2
        exit 1
    }
}

expect 'As uid 65534' doctor
expect 'heavy +halves.c' record /opt/app 500
expect 'main;work;heavy' report --format folded
expect '0x[0-9a-f]+ .*(mov|call|add)' annotate --function heavy
expect 'libpfm4: ' record -e no_such_event /opt/app
call='{"jsonrpc":"2.0","id":1,"method":"tools/call","params":{"name":"profile_for_hotspots",'
call+='"arguments":{"executable":"/opt/app","executable_arguments":["300"]}}}'
expect heavy mcp-serve < <(echo "$call" && sleep 5)
echo "portable: an ordinary user profiled a program on glibc 2.28" >&2
