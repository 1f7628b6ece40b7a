#!/usr/bin/env bash
# Checks the code without running it: the Rust for every target, the Python, the scripts and the workflows.
set -euo pipefail
cd "$(dirname "$0")/.."

cargo fmt --all --check
cargo clippy --quiet --workspace --all-targets -- --deny warnings
# That leaves out the tests that plain `cargo test` doesn't run.
cargo clippy --quiet --test '*' -- --deny warnings
cargo clippy --quiet --lib --no-default-features --features simulation -- --deny warnings
cargo xtask clippy

python=$(ci/provide python-tools)/bin
"$python/ruff" check
"$python/ruff" format --check
for system in linux darwin; do "$python/mypy" --platform $system; done

ci/provide packages shellcheck
find . \( -name target -o -name .git \) -prune -o -type f -print0 |
    xargs -0 awk 'FNR == 1 { if (FILENAME ~ /\.sh$/ || /^#!.*[\/ ](ba)?sh$/) print FILENAME; nextfile }' |
    xargs shellcheck --external-sources

tools=$(ci/provide conda actionlint actionlint)
"$tools/bin/actionlint" .github/workflows/*.yml
