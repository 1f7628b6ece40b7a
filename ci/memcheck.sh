#!/usr/bin/env bash
# Runs the suite's cases on mock drivers under valgrind, where a bad access or a leak fails them.
set -euo pipefail
cd "$(dirname "$0")/.."

ci/provide tests
ci/provide packages valgrind
options="--quiet --error-exitcode=99 --suppressions=$PWD/ci/memcheck.supp"
options+=" --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite"
CLMUX_TEST_RUNNER="valgrind $options" cargo test --quiet --test suite -- \
    calls:: devices:: direct:: dispatch:: drivers:: files:: handles:: layers:: process:: selection:: trace::
