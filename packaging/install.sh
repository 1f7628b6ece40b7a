#!/usr/bin/env bash
# `make install`. With CLMUX_BUILT, it takes the library and the command from that folder.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/common.sh

# The name that Cargo gives the library, and its installed names: the file's, then the links'.
case $(uname -a) in
    Darwin*) library=libOpenCL.dylib names=(libOpenCL.1.dylib libOpenCL.dylib) ;;
    *Android) library=libOpenCL.so names=(libOpenCL.so libOpenCL.so.1) ;;
    *) library=libOpenCL.so names=(libOpenCL.so.1.0.0 libOpenCL.so.1 libOpenCL.so) ;;
esac
target=${CARGO_TARGET_DIR:-target}
built=${CLMUX_BUILT:-$target/release}

other_loaders_files() {
    local path
    for path in "$DESTDIR$LIBDIR"/libOpenCL.* \
        {"$DESTDIR$LIBDIR","$DESTDIR$PREFIX/share"}/{pkgconfig/OpenCL.pc,cmake/OpenCLICDLoader/*}; do
        path=${path#"$DESTDIR"}
        if is_another_loaders "$path"; then echo "$path"; fi
    done
}

refuse() {
    say "another OpenCL loader is in the way, so nothing was installed:"
    while IFS= read -r path; do echo "    $DESTDIR$path"; done <<<"$1" >&2
    fail "choose another PREFIX, or add FORCE=1 to set these aside until 'make uninstall'"
}

is_built() { [[ -f $built/$library && -f $built/clmux ]]; }

build() {
    # Under sudo, Cargo is seldom set up, and would leave root's files in the user's folder.
    if command -v cargo >/dev/null && ! { [[ ${SUDO_USER:-} ]] && is_built; }; then
        cargo build --release --locked --target-dir "$target"
    else
        is_built || fail "nothing is built, and cargo isn't in PATH: run 'make' first, as a user who has it"
        say "installing what 'make' last built in $built"
    fi
}

generate() {
    local shell
    "$built/clmux" manual "$generated"
    for shell in bash zsh fish; do "$built/clmux" completions $shell >"$generated/$shell"; done
}

remember() { grep -qsxF "$1 $2" "$DESTDIR$record" || echo "$1 $2" >>"$DESTDIR$record"; }

make_folder() {
    local folder=$1 new=()
    while [[ $folder && ! -d $DESTDIR$folder ]]; do
        new+=("$folder")
        folder=${folder%/*}
    done
    mkdir -p "$DESTDIR$1"
    for folder in ${new[@]+"${new[@]}"}; do remember folder "$folder"; done
}

set_aside() {
    make_folder "$aside${1%/*}"
    remember aside "$1"
    mv -f "$DESTDIR$1" "$DESTDIR$aside$1"
    say "set aside $DESTDIR$1"
}

# place PATH COMMAND...: the command makes the file under another name, and a rename puts it in
# place. Running programs, and hard links into conda's cache, keep the old one.
place() {
    local path=$1 draft=$DESTDIR${1%/*}/.clmux-new
    shift
    make_folder "${path%/*}"
    rm -f "$draft"
    "$@" "$draft"
    remember file "$path"
    mv -f "$draft" "$DESTDIR$path"
}
program() { place "$2" install -m 755 "$1"; }
data() { place "$2" install -m 644 "$1"; }
link() { place "$2" ln -s "$1"; }

# The way from one folder to another. It starts at the real place, as `..` does.
relative() {
    local from to up=
    from=$(cd -P "$DESTDIR$1/" && pwd)
    to=$(cd -P "$DESTDIR$2/" && pwd)/
    from=${from%/}
    while [[ $to != "$from"/* ]]; do
        from=${from%/*}
        up=../$up
    done
    to=$up${to#"$from"/}
    to=${to%/}
    echo "${to:-.}"
}

# It gives the version of OpenCL, as the other loaders' files do.
pkg_config_file() {
    local libdir
    libdir=$(relative "$PREFIX" "$LIBDIR")
    cat <<EOF
# Part of clmux: how to link the loader.
prefix=${PREFIX// /\\ }
libdir=\${prefix}/${libdir// /\\ }
includedir=\${prefix}/include

Name: OpenCL
Description: clmux, an OpenCL ICD loader
Version: 3.1
Libs: -L\${libdir} -lOpenCL
Cflags: -I\${includedir}
EOF
}

place_files() {
    local name file
    program "$built/$library" "$LIBDIR/${names[0]}"
    for name in "${names[@]:1}"; do link "${names[0]}" "$LIBDIR/$name"; done
    # The command and the CMake package find the library by this link, wherever LIBDIR is.
    link "$(relative "$private" "$LIBDIR")/${names[0]}" "$private/$library"
    program "$built/clmux" "$PREFIX/bin/clmux"
    data include/clmux.h "$PREFIX/include/clmux.h"
    pkg_config_file >"$generated/OpenCL.pc"
    data "$generated/OpenCL.pc" "$LIBDIR/pkgconfig/OpenCL.pc"
    for file in packaging/cmake/*; do data "$file" "$PREFIX/share/cmake/OpenCLICDLoader/${file##*/}"; done
    for file in "$generated"/*.[1-8]; do data "$file" "$PREFIX/share/man/man${file##*.}/${file##*/}"; done
    data "$generated/bash" "$PREFIX/share/bash-completion/completions/clmux"
    data "$generated/zsh" "$PREFIX/share/zsh/site-functions/_clmux"
    data "$generated/fish" "$PREFIX/share/fish/vendor_completions.d/clmux.fish"
    for file in LICENSE-*; do data "$file" "$PREFIX/share/doc/clmux/$file"; done
}

is_first_in_linker_cache() {
    [[ $(ldconfig -p | sed -n 's/.*libOpenCL\.so\.1 .* => //p' | head -n 1) -ef $LIBDIR/${names[0]} ]]
}

clean_up() {
    rm -rf "$generated"
    [[ -z $unfinished ]] || say "stopped part of the way: 'make uninstall' undoes what was done"
}

others=$(other_loaders_files)
[[ -z $others || ${FORCE:-} == 1 ]] || refuse "$others"
[[ ${CLMUX_BUILT:-} ]] || build
generated=$(mktemp -d "${TMPDIR:-/tmp}/clmux.XXXXXX")
unfinished=
trap clean_up EXIT
generate

umask 022
make_folder "$private"
remember libdir "$LIBDIR"
unfinished=1
[[ -z $others ]] || while IFS= read -r path; do set_aside "$path"; done <<<"$others"
place_files
unfinished=

say "installed in $DESTDIR$PREFIX"
renew_linker_cache "$LIBDIR"
[[ $DESTDIR ]] || is_first_in_linker_cache ||
    say "a program that doesn't look in $LIBDIR first gets clmux with: $PREFIX/bin/clmux run PROGRAM"
