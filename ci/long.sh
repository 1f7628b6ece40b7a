#!/usr/bin/env bash
# The checks that are too slow for `make test`.
set -euo pipefail
cd "$(dirname "$0")/.."

ci/provide tests
# This comes first, since the tests below use what it builds.
cargo xtask inspect
cargo xtask emulate
cargo test --test macos
cargo test --test long
cargo test --test traced_programs
ci/memcheck.sh
