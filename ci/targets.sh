#!/usr/bin/env bash
# Links and inspects the library for other targets, runs those that qemu can, and tries the oldest Rust.
set -euo pipefail
cd "$(dirname "$0")/.."
source ci/cross/toolchain.sh

# test_under_qemu PROCESSOR EMULATOR LIBRARY
test_under_qemu() {
    ci/provide packages qemu-user-static opencl-c-headers ocl-icd-libopencl1 binutils
    CLMUX_TEST_LOADER=$(realpath "$3") CLMUX_TEST_CC=$1-linux-gnu-gcc \
        CLMUX_TEST_RUNNER="qemu-$2-static -L /usr/$1-linux-gnu" \
        cargo test --quiet --test suite -- abi:: dispatch:: drivers:: direct::
}

for target in "${all_targets[@]}"; do
    [[ $target != "$(about_rustc host)" ]] || continue
    library=$(ci/cross.sh "$target")
    ci/cross/inspect.sh "$target" "$library"
    case $target in
        aarch64-*-gnu) test_under_qemu aarch64 aarch64 "$library" ;;
        i686-*-gnu) test_under_qemu i686 i386 "$library" ;;
    esac
done

oldest=$(sed -n 's/^rust-version = "\(.*\)"/\1/p' Cargo.toml)
toolchain=$(ci/provide conda rust-oldest "rust=$oldest.0")
say "building with Rust $oldest"
folder=${CARGO_TARGET_DIR:-target}/oldest
RUSTC=$toolchain/bin/rustc "$toolchain/bin/cargo" build --quiet --locked --release --target-dir "$folder"
# Its default linker is another, and a wrong one drops the symbol versions without a word.
ci/cross/inspect.sh "$(about_rustc host)" "$folder/release/libOpenCL.so"
