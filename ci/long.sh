#!/usr/bin/env bash
# The checks that are too slow for `make test`.
set -euo pipefail
cd "$(dirname "$0")/.."

ci/provide tests
cargo test --test long
ci/memcheck.sh
ci/targets.sh
