# The supported targets, and how to get Rust's standard library for each. To be sourced.
# shellcheck shell=bash disable=SC2034

linux_targets=(x86_64-unknown-linux-gnu aarch64-unknown-linux-gnu i686-unknown-linux-gnu x86_64-unknown-linux-musl)
apple_targets=(aarch64-apple-darwin x86_64-apple-darwin)
android_targets=(aarch64-linux-android armv7-linux-androideabi x86_64-linux-android)
all_targets=("${linux_targets[@]}" "${apple_targets[@]}" "${android_targets[@]}")

say() { echo "clmux: $*" >&2; }
fail() { say "$*"; exit 1; }

about_rustc() { rustc -vV | sed -n "s/^$1: //p"; }

has_standard_library() { [[ -d $(rustc --print target-libdir --target "$1") ]]; }

# cargo_for TARGET COMMAND ARGUMENT...
cargo_for() {
    local target=$1 command=$2 source variables=()
    shift 2
    if ! has_standard_library "$target" && command -v rustup >/dev/null; then
        say "adding Rust's standard library for $target"
        rustup target add "$target" >&2 || true
    fi
    if ! has_standard_library "$target"; then
        say "building Rust's standard library for $target from its source"
        source=$(ci/provide conda rust-src --no-deps "rust-src=$(about_rustc release)") || return
        # The last variable is Cargo's only way to take that source from outside the toolchain.
        variables+=(RUSTC_BOOTSTRAP=1 'CARGO_UNSTABLE_BUILD_STD=std,panic_abort')
        variables+=("__CARGO_TESTS_ONLY_SRC_ROOT=$source/lib/rustlib/src/rust/library")
    fi
    # Rust links musl statically by default, which rules out a shared library.
    [[ $target != *-musl ]] || variables+=("RUSTFLAGS=${RUSTFLAGS:-} -Ctarget-feature=-crt-static")
    env ${variables[@]+"${variables[@]}"} cargo "$command" --target "$target" "$@"
}
