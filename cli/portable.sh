#!/usr/bin/env bash
# Builds one archive that runs from any folder on any x86-64 Linux with glibc 2.28 or later.
# Usage: portable.sh BUILD_DIRECTORY. It needs micromamba, and Debian's build packages.
set -euo pipefail
root=$(cd "$(dirname "${BASH_SOURCE[0]}")/.." && pwd)
work=$(realpath -m "$1")
tools=$work/tools borrowed=$work/borrowed
system_libraries=/usr/lib/x86_64-linux-gnu
newest_glibc=2.28

install_tools() {
    [[ -e $tools/bin/patchelf ]] && return
    command -v micromamba >/dev/null || {
        echo "portable: micromamba is missing; it fetches conda-forge's compiler and libraries" >&2
        exit 1
    }
    # Later builds of SQLite bring 40 MB of ICU.
    CONDA_OVERRIDE_GLIBC=$newest_glibc micromamba create -y -q -p "$tools" -c conda-forge \
        "sysroot_linux-64=$newest_glibc" gcc_impl_linux-64=12 patchelf elfutils libunistring libuuid \
        'libsqlite<3.50' zlib zstd liblzma-devel libmicrohttpd libpq >&2
    rm "$tools/include/iconv.h" # it would hide that of glibc
}

# conda-forge lacks some of these. Debian's builds use nothing new of glibc, as is checked below.
borrow_from_debian() {
    mkdir -p "$borrowed"/{include,lib}
    cp -rp /usr/include/{cjson,Zydis,Zycore,perfmon,libiberty,protobuf-c,xxhash.h,libdeflate.h} \
        "$borrowed/include"
    cp -a "$system_libraries"/lib{cjson.so*,Zydis.so*,pfm.so*,iberty.a,protobuf-c.a,deflate.a} \
        "$borrowed/lib"
}

build() {
    cmake -S "$root" -B "$work/build" -DBUILD_TESTING=OFF -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_C_COMPILER="$tools/bin/x86_64-conda-linux-gnu-gcc" \
        -DCMAKE_PREFIX_PATH="$borrowed;$tools" -DCMAKE_BUILD_TYPE=Release -DCMAKE_C_FLAGS_RELEASE=-O2
    cmake --build "$work/build" --parallel "$(nproc)"
}

# bundle SONAME: copies the library and what it needs, unless glibc has it.
bundle() {
    local source
    for source in {"$borrowed","$tools"}/lib/"$1"; do
        [[ -e $source && ! -e $bundled/$1 ]] || continue
        install -m 755 "$source" "$bundled/$1"
        bundle_needs "$source"
    done
}

bundle_needs() {
    local name
    for name in $("$tools/bin/patchelf" --print-needed "$1"); do bundle "$name"; done
}

# Their notices: conda-forge's from its package cache, and Debian's from its packages.
add_licences() {
    local into=$stage/share/doc/hotprof/licences record cache package
    mkdir -p "$into"
    for record in "$tools"/conda-meta/*.json; do
        grep -qFf <(find "$bundled" -type f -printf '"lib/%f"\n') "$record" || continue
        cache=$(sed -nE 's/.*"extracted_package_dir": "(.*)".*/\1/p' "$record")
        package=$into/$(basename "$record" .json)
        mkdir -p "$package"
        grep -E '"license":' "$record" >"$package/summary"
        if [[ -d $cache/info/licenses ]]; then cp -r "$cache/info/licenses/." "$package"; fi
    done
    for package in libcjson-dev libzydis-dev libpfm4-dev libiberty-dev libprotobuf-c-dev \
        libdeflate-dev libxxhash-dev; do
        install -D -m 644 "/usr/share/doc/$package/copyright" "$into/$package/copyright"
    done
}

binaries() { find "$stage" -type f \( -name '*.so*' -o -path '*/bin/*' -o -path '*/libexec/*' \); }

install_tools
borrow_from_debian
build >"$work/log" 2>&1 || { cat "$work/log" >&2 && exit 1; }

name=hotprof-$(sed -nE 's/^CMAKE_PROJECT_VERSION:.*=//p' "$work/build/CMakeCache.txt")-linux-x86_64
stage=$work/$name
bundled=$stage/lib/hotprof
rm -rf "$stage"
cmake --install "$work/build" --strip --prefix "$stage" >>"$work/log"
mkdir "$bundled"
while read -r file; do bundle_needs "$file"; done <<<"$(binaries)"
# Loaded on first use. libpq and libdebuginfod stay the server's own, with its certificates.
for library in libpfm.so.4 libmicrohttpd.so.12 "$("$tools/bin/patchelf" --print-soname "$borrowed/lib/libZydis.so")"; do
    bundle "$library"
done
add_licences

while read -r file; do
    "$tools/bin/patchelf" --force-rpath --set-rpath \
        "\$ORIGIN/$(realpath --relative-to "$(dirname "$file")" "$bundled")" "$file"
    needed=$(objdump -p "$file" | sed -nE 's/.*GLIBC_([0-9.]+)$/\1/p' | sort -V | tail -n 1)
    if ! printf '%s\n' "$needed" "$newest_glibc" | sort -VC; then
        echo "portable: $file needs glibc $needed" >&2
        exit 1
    fi
done < <(binaries)

tar -C "$work" --owner 0 --group 0 -czf "$work/$name.tar.gz" "$name"
echo "$work/$name.tar.gz"
