#!/usr/bin/env bash
# Builds the library for the target that is named, and installs the tools that this takes.
set -euo pipefail
cd "$(dirname "$0")/.."
source ci/cross/toolchain.sh

target=${1:-}
[[ $target && " ${all_targets[*]} " == *" $target "* ]] ||
    fail "usage: make cross TARGET=..., with one of: ${all_targets[*]}"

host=$(about_rustc host)
folder=${CARGO_TARGET_DIR:-$PWD/target}/$target
stubs=$folder/stubs
linker_variable=CARGO_TARGET_$(echo "$target" | tr a-z- A-Z_)_LINKER
rustc_arguments=()

link_with() { export "$linker_variable=$1"; }
link_arguments() { rustc_arguments+=("${@/#/-Clink-arg=}"); }

# use PROGRAM PACKAGE...
use() {
    command -v "$1" >/dev/null || ci/provide packages "${@:2}"
    link_with "$1"
}

# Sets `clang` to the options for a target, with the lld that Rust brings, or else the system's.
use_clang() {
    local lld
    lld=$(rustc --print sysroot)/lib/rustlib/$host/bin/gcc-ld
    [[ -d $lld ]] || command -v ld.lld >/dev/null || ci/provide packages lld
    use clang clang
    clang=("--target=$1" "-B$lld" -fuse-ld=lld "-L$stubs")
    link_arguments "${clang[@]}"
}

prepare_apple() {
    # Apple's linker signs only arm64 unasked.
    link_arguments -Wl,-adhoc_codesign
    [[ $host != *-darwin ]] || return 0
    # zig ships the list of what libSystem exports, so an import that macOS lacks fails the link.
    local zig name
    zig=$(ci/provide conda zig --no-deps zig=0.14.1)
    for name in System c m iconv; do
        ln -sf "$zig/lib/zig/libc/darwin/libSystem.tbd" "$stubs/lib$name.tbd"
    done
    use_clang "$target"
    SDKROOT=$(cd "$stubs" && pwd)
    export SDKROOT
}

prepare_android() {
    local triple=${target/armv7/armv7a}24 ndk compiler name
    ndk=${ANDROID_NDK_HOME:-${ANDROID_NDK_ROOT:-${ANDROID_NDK:-${NDK_HOME:-}}}}
    if [[ -z $ndk ]]; then
        for name in "${ANDROID_HOME:-${ANDROID_SDK_ROOT:-/nonexistent}}"/ndk/*; do
            [[ ! -d $name ]] || ndk=$name
        done
    fi
    if [[ $ndk ]]; then
        for compiler in "$ndk"/toolchains/llvm/prebuilt/*/bin/"$triple-clang"; do
            [[ -x $compiler ]] || fail "the NDK in $ndk has no $triple-clang"
        done
        say "linking with the NDK in $ndk"
        link_with "$compiler"
        return
    fi

    say "no NDK is named in ANDROID_NDK_HOME: linking against stubs"
    use_clang "$triple"
    for name in libc.so libdl.so libm.so liblog.so; do
        awk -v library="$name" '$1 == library { for (i = 2; i <= NF; i++) print "void " $i "(void) {}" }' \
            ci/cross/bionic.txt |
            clang "${clang[@]}" -w -fno-builtin -shared -nostdlib -Wl,-soname,"$name" -xc - -o "$stubs/$name"
    done
    clang --target="$triple" -O2 -fPIC -c ci/cross/android_start.c -o "$stubs/start.o"
    # The linker takes an object by any name.
    clang --target="$triple" -O2 -fPIC -c ci/cross/no_unwinder.c -o "$stubs/libunwind.a"
    link_arguments -nostdlib "$stubs/start.o" -Wl,-z,defs
}

prepare_musl() {
    use musl-gcc musl-tools
    # Rust names libgcc_s, which Debian has only for glibc. The library needs nothing from it.
    echo '!<arch>' >"$stubs/libgcc_s.a"
    link_arguments "-L$stubs" -Wl,-z,defs
}

mkdir -p "$stubs"
if [[ ${!linker_variable:-} ]]; then
    say "linking with ${!linker_variable}, from $linker_variable"
elif [[ $target == *-darwin ]]; then
    prepare_apple
elif [[ $target != "$host" ]]; then
    case $target in
        *-android*) prepare_android ;;
        *-musl) prepare_musl ;;
        aarch64-*) use aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu libc6-dev-arm64-cross ;;
        i686-*) use i686-linux-gnu-gcc gcc-i686-linux-gnu libc6-dev-i386-cross ;;
        x86_64-*) use x86_64-linux-gnu-gcc gcc-x86-64-linux-gnu libc6-dev-amd64-cross ;;
    esac
fi

cargo_for "$target" rustc --release --package clmux --lib --no-default-features \
    -- ${rustc_arguments[@]+"${rustc_arguments[@]}"}
[[ $target == *-darwin ]] && suffix=dylib || suffix=so
echo "$folder/release/libOpenCL.$suffix"
