#!/usr/bin/env bash
# Checks the code without running it: the Rust for every target, the scripts and the workflow.
set -euo pipefail
cd "$(dirname "$0")/.."
source ci/cross/toolchain.sh

cargo fmt --all --check
# A test or benchmark that `cargo test` leaves out has to be asked for by name.
everything=(--workspace --all-targets --test '*' --bench '*')
cargo clippy --quiet "${everything[@]}" -- --deny warnings
cargo clippy --quiet "${everything[@]}" --features simulation -- --deny warnings
for target in "${all_targets[@]}"; do
    say "checking $target"
    cargo_for "$target" clippy --quiet --workspace -- --deny warnings
done

ci/provide packages shellcheck
find . \( -name target -o -name .git \) -prune -o -type f -print0 |
    xargs -0 awk 'FNR == 1 { if (FILENAME ~ /\.sh$/ || /^#!.*[\/ ](ba)?sh$/) print FILENAME; nextfile }' |
    xargs shellcheck --external-sources

tools=$(ci/provide conda actionlint actionlint)
"$tools/bin/actionlint" .github/workflows/*.yml
