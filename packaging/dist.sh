#!/usr/bin/env bash
# `make dist`: a tarball, a .deb and a conda channel in target/dist, for this machine's processor.
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

glibc=2.17
processor=$(uname -m)
triple=$processor-unknown-linux-gnu
version=$(cargo pkgid --package clmux | sed 's/.*[#@]//')
name=clmux-$version-linux-$processor
target=$(realpath -m "${CARGO_TARGET_DIR:-target}")
dist=$target/dist
work=$(mktemp -d)
trap 'rm -rf "$work"' EXIT

build() {
    "$tools/bin/python" -m pip install --quiet --root-user-action=ignore cargo-zigbuild==0.24.0 ziglang==0.17.0
    # A linker named in the environment would silently take zig's place, and need a newer glibc.
    unset "${!CARGO_TARGET_@}"
    PATH=$tools/bin:$PATH cargo zigbuild --release --locked --target "$triple.$glibc" --target-dir "$target"
}

# stage ROOT PREFIX LIBDIR. A package's files are not for `make uninstall`, so the record goes.
stage() {
    CLMUX_BUILT=$target/$triple/release DESTDIR=$1 PREFIX=$2 LIBDIR=$3 packaging/install.sh
    rm "$1$2/lib/clmux/installed"
}

tarball() {
    stage "$work" "/$name" "/$name/lib"
    # shellcheck disable=SC2016 # The variable is pkg-config's.
    sed -i 's|^prefix=.*|prefix=${pcfiledir}/../..|' "$work/$name/lib/pkgconfig/OpenCL.pc"
    tar -C "$work" --sort=name --owner=0 --group=0 --numeric-owner -czf "$dist/$name.tar.gz" "$name"
}

deb() {
    local root=$work/deb share=$work/deb/usr/share
    stage "$root" /usr "/usr/lib/$(dpkg-architecture -qDEB_HOST_MULTIARCH)"
    # Debian's own conventions.
    chmod a-x "$root"/usr/lib/*/libOpenCL.so.1.0.0
    mv "$share"/zsh/{site-functions,vendor-completions}
    gzip -9nr "$share/man"
    cat "$share"/doc/clmux/LICENSE-* >"$share/doc/clmux/copyright"
    rm "$share"/doc/clmux/LICENSE-*

    install -D -m 644 -t "$root/DEBIAN" packaging/debian/*
    sed -i -e '/^#/d' -e "s/@VERSION@/$version/; s/@GLIBC@/$glibc/" \
        -e "s/@ARCHITECTURE@/$(dpkg --print-architecture)/; s/@SIZE@/$(du -sk "$root/usr" | cut -f1)/" "$root"/DEBIAN/*
    (cd "$root" && find usr -type f -exec md5sum {} + >DEBIAN/md5sums)
    dpkg-deb --root-owner-group -Zxz --build "$root" "$dist"
}

conda_channel() {
    CLMUX_TREE=$work/$name CLMUX_VERSION=$version CLMUX_GLIBC=$glibc "$tools/bin/rattler-build" build --quiet \
        --recipe packaging/conda/recipe.yaml --output-dir "$work/conda" --channel conda-forge --test skip
    mkdir "$dist/conda"
    mv "$work"/conda/{linux-*,noarch} "$dist/conda"
    chmod -R a+r "$dist/conda"
}

ci/provide packages dpkg-dev
tools=$(ci/provide conda dist rattler-build python=3.12 pip)
build
rm -rf "$dist"
mkdir -p "$dist"
tarball
deb
conda_channel
find "$dist" -name '*.tar.gz' -o -name '*.deb' -o -name '*.conda'
