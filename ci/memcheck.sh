#!/usr/bin/env bash
# Runs the suite's cases on mock drivers under valgrind, where a bad access or a leak fails them.
set -euo pipefail
cd "$(dirname "$0")/.."

ci/provide tests
ci/provide packages valgrind
options="--quiet --error-exitcode=99 --suppressions=$PWD/ci/memcheck.supp"
options+=" --leak-check=full --show-leak-kinds=definite --errors-for-leak-kinds=definite"
left_out=(
    # Under valgrind the heap is executable, and the processor has another name.
    --skip table_ends_in_a_pointer_to_the_heap --skip platform_token
    # valgrind has to read the code that it runs, and crashes on a processor that can forbid that.
    --skip generated_code_that_cannot_be_read
    # This client gives lists that are shorter than their counts, and the trace prints what follows them.
    --skip every_function_is_traced_and_passes_unchanged
    # These lose threads in the middle of a call, and with them their buffers. One of them runs valgrind itself.
    --skip trace::process::
)
CLMUX_TEST_RUNNER="valgrind $options" cargo test --quiet --test suite -- "${left_out[@]}" \
    calls:: devices:: direct:: dispatch:: drivers:: files:: handles:: layers:: process:: selection:: trace::
