#!/usr/bin/env bash
# Builds the C example against the library in the build folder, and runs it there.
set -euo pipefail
cd "$(dirname "$0")/.."

release=$(cd "${CARGO_TARGET_DIR:-target}/release" && pwd)
folder=$release/../demo
mkdir -p "$folder"
headers=$(ci/provide headers)

# A program asks for the library by its soname, which Cargo doesn't create.
if [[ $(uname) == Darwin ]]; then
    ln -sf "$release/libOpenCL.dylib" "$folder/libOpenCL.1.dylib"
else
    ln -sf "$release/libOpenCL.so" "$folder/libOpenCL.so.1"
    ln -sf "$release/libOpenCL.so" "$folder/libOpenCL.so"
fi
${CC:-cc} -std=c99 -Wall -Iinclude ${headers:+"-I$headers"} examples/vector_add.c -o "$folder/vector_add" \
    -L"$release" -lOpenCL -Wl,-rpath,"$folder"

run() { LD_LIBRARY_PATH=$folder${LD_LIBRARY_PATH:+:$LD_LIBRARY_PATH} "$folder/vector_add"; }
run || {
    # The example exits with 2 when there is no device.
    [[ $? == 2 ]]
    vendors=$(ci/provide driver)
    [[ -z $vendors ]] || export OCL_ICD_VENDORS=$vendors
    run
}
