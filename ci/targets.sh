#!/usr/bin/env bash
# Links and inspects the library for other targets, runs those that qemu can, and tries the oldest Rust.
set -euo pipefail
cd "$(dirname "$0")/.."
source ci/cross/toolchain.sh

build_folder=$(realpath -m "${CARGO_TARGET_DIR:-target}")

# test_under_qemu LIBRARY PROCESSOR EMULATOR
test_under_qemu() {
    local root=$build_folder/qemu/$2
    ci/provide tests
    ci/provide packages qemu-user-static
    mkdir -p "$root/etc"
    ln -sfn "/usr/$2-linux-gnu/lib" "$root/lib"
    # This machine's cache may name another build of libc, with which the cross ld.so hangs.
    touch "$root/etc/ld.so.cache"
    CLMUX_TEST_LOADER=$(realpath "$1") CLMUX_TEST_CC=$2-linux-gnu-gcc \
        CLMUX_TEST_RUNNER="qemu-$3-static -L $root" \
        cargo test --quiet --test suite -- abi:: dispatch:: drivers:: direct::
}

for target in "${all_targets[@]}"; do
    [[ $target != "$(about_rustc host)" ]] || continue
    library=$(ci/cross.sh "$target")
    ci/cross/inspect.sh "$target" "$library"
    case $target in
        aarch64-*-gnu) test_under_qemu "$library" aarch64 aarch64 ;;
        i686-*-gnu) test_under_qemu "$library" i686 i386 ;;
    esac
done

oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
toolchain=$(ci/provide conda rust-oldest "rust=$oldest.0")
say "building with Rust $oldest"
folder=$build_folder/oldest
RUSTC=$toolchain/bin/rustc "$toolchain/bin/cargo" build --quiet --locked --release --target-dir "$folder"
# Its default linker is another, and a wrong one drops the symbol versions without a word.
ci/cross/inspect.sh "$(about_rustc host)" "$folder/release/libOpenCL.so"
