#!/usr/bin/env bash
# Scores any OpenCL loader on the suite's black-box cases, and leaves the details in a log.
#
#   score.sh LOADER [NAME]    NAME is the start of the name that the loader must give for itself
set -euo pipefail
[[ -f ${1:-} ]] || { echo "usage: $0 LOADER [NAME]" >&2; exit 2; }
CLMUX_TEST_LOADER=$(realpath "$1")
export CLMUX_TEST_LOADER CLMUX_TEST_LOADER_NAME=${2:-}
cd "$(dirname "$0")/.."

ci/provide tests
cargo test --quiet --test suite --no-run
log=$(mktemp -t clmux-score.XXXXXX)
# A hang waits without using the processor, so many can wait side by side.
cargo test --test suite -- --test-threads 16 calls:: files:: drivers:: process:: layers:: >"$log" 2>&1 || true
grep -q '^test result:' "$log" || { cat "$log" >&2; exit 1; }

count() { grep -cE "$1" "$log" || true; }
echo "$(count '^test .* \.\.\. (ok|FAILED)$') cases, $(count '^test .* \.\.\. ok$') held," \
    "$(count '^HANG: ') hangs, $(count '^CRASH: ') crashes; see $log"
