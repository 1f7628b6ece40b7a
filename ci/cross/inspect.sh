#!/usr/bin/env bash
# Checks a library that was linked for another system: inspect.sh TARGET LIBRARY
set -euo pipefail
target=$1 library=$(realpath "$2")
cd "$(dirname "$0")/../.."
source ci/cross/toolchain.sh
ci/provide packages llvm python3

# expect WHAT EXPECTED FOUND
expect() { diff <(echo "$2") <(echo "$3") >&2 || fail "$library: wrong $1"; }

api=$(sed -nE 's/^ *(cl\w+) "([0-9.]+)".*/\1@@OPENCL_\2/p' src/api/table.rs | sort)
expect "count of functions" 134 "$(wc -l <<<"$api")"
unversioned=$(cut -d@ -f1 <<<"$api" | sort)

inspect_apple() {
    local architecture=${target%%-*}
    dump() { llvm-objdump --macho "$@" "$library" | tail -n +2; }
    expect processor "${architecture/aarch64/arm64}" \
        "$(dump --private-header | awk '$5 == "DYLIB" { print tolower($2) }')"
    expect "install name or dependencies" \
        $'@rpath/libOpenCL.1.dylib 1.0.0,\n/usr/lib/libSystem.B.dylib 1.0.0,' \
        "$(dump --dylibs-used | awk '{ print $1, $4 }' | uniq)"
    expect exports "$unversioned" "$(dump --exports-trie | sed -nE 's/^0x\w+ +_?//p' | sort)"
    expect "oldest macOS" "$(rustc --print deployment-target --target "$target" | cut -d= -f2)" \
        "$(dump --private-headers | awk '/cmd LC_(BUILD_VERSION|VERSION_MIN)/ { wanted = 1 }
            wanted && /minos|version/ { print $2; wanted = 0 }')"
    python3 ci/cross/check_signature.py "$library" \
        "$(dump --private-headers | awk '/LC_CODE_SIGNATURE/ { wanted = 1 } wanted && /dataoff/ { print $2 }')"
}

elf() { llvm-readelf --wide "$1" "$library"; }
dynamic() { elf --dynamic | sed -nE "s/.*\($1\).*\[(.*)\]/\1/p"; }

# inspect_elf SONAME EXPORTS
inspect_elf() {
    local -A machines=([aarch64]=AArch64 [armv7]=ARM [i686]=80386 [x86_64]=X86-64)
    expect processor "${machines[${target%%-*}]}" "$(elf --file-header | awk '/Machine:/ { print $NF }')"
    expect soname "$1" "$(dynamic SONAME)"
    expect exports "$(sort <<<"$2")" "$(llvm-nm --dynamic --defined-only --just-symbol-name "$library" | sort)"
    expect flags $'SYMBOLIC\nNODELETE' "$(elf --dynamic | grep '(FLAGS' | grep -owE 'SYMBOLIC|NODELETE|TEXTREL')"
    # By segment, since that is where another copy looks for it.
    expect note clmux "$(llvm-objcopy --strip-sections "$library" - | llvm-readelf --notes - | grep -ow clmux)"
}

inspect_android() {
    local qualcomm=(cl{GetDeviceImageInfo,{New,End,Retain,Release,Enqueue}Recording,EnqueueRecordingSVM}QCOM)
    inspect_elf libOpenCL.so "$(printf '%s\n' "$unversioned" "${qualcomm[@]}")"
    expect alignment 0x4000 "$(elf --segments | awk '$1 == "LOAD" { print $NF }' | uniq)"
    expect dependencies $'libc.so\nlibdl.so' "$(dynamic NEEDED | grep -vxE 'lib(m|log)\.so' | sort)"
    expect "API level" 24 "$(llvm-objcopy --dump-section .note.android.ident=- "$library" /dev/null |
        od -An -j20 -N4 -td4 | tr -d ' ')"
}

case $target in
    *-darwin) inspect_apple ;;
    *-android*) inspect_android ;;
    *) inspect_elf libOpenCL.so.1 "$api" ;;
esac
[[ $target != *-musl ]] || expect dependencies libc.so "$(dynamic NEEDED)"
say "$target: the library is as it should be"
