#!/usr/bin/env bash
# `make install`. docs/installing.md and docs/packaging.md describe the variables that it reads.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/common.sh
. packaging/binaries.sh

target=${CARGO_TARGET_DIR:-target}
built=${CLMUX_BUILT:-$target/release}

# Sets the name that Cargo gave the library, and its installed names: the file's, then the links'.
choose_names() {
    if [[ -f $built/libOpenCL.dylib ]]; then
        library=libOpenCL.dylib names=(libOpenCL.1.dylib libOpenCL.dylib)
    elif is_for_android "$built/libOpenCL.so"; then
        library=libOpenCL.so names=(libOpenCL.so libOpenCL.so.1)
    else
        library=libOpenCL.so names=(libOpenCL.so.1.0.0 libOpenCL.so.1 libOpenCL.so)
    fi
}

is_library_only() { [[ ${LIBRARY_ONLY:-} == 1 ]]; }
has_static_library() { [[ -f $built/libOpenCL.a ]]; }

other_loaders_files() {
    local path folder folders=("$LIBDIR")
    is_library_only || folders+=("$PREFIX/share")
    for path in "$DESTDIR$LIBDIR"/libOpenCL.*; do name_if_another_loaders "$path"; done
    for folder in "${folders[@]}"; do
        for path in "$DESTDIR$folder"/{pkgconfig/OpenCL.pc,cmake/OpenCLICDLoader/*}; do
            name_if_another_loaders "$path"
        done
    done
}

name_if_another_loaders() { if is_another_loaders "${1#"$DESTDIR"}"; then echo "${1#"$DESTDIR"}"; fi; }

refuse() {
    say "another OpenCL loader is in the way, so nothing was installed:"
    while IFS= read -r path; do echo "    $DESTDIR$path"; done <<<"$1" >&2
    fail "choose another PREFIX, or add FORCE=1 to set these aside until 'make uninstall'"
}

# The programs that use a file of another architecture couldn't load ours, so FORCE doesn't apply.
refuse_another_architecture() {
    local advice=$1 ours theirs path
    shift
    ours=$(architecture "$built/$library")
    for path in "$@"; do
        [[ -f $path ]] || continue
        theirs=$(architecture "$path")
        [[ -z $theirs || $theirs == "$ours" ]] ||
            fail "$path is for $theirs and this build is for $ours, so nothing was installed: $advice"
    done
}

check_architecture() {
    local rebuild="build for that one (see 'Other targets' in docs/installing.md)"
    refuse_another_architecture "$rebuild, or choose another LIBDIR" "$DESTDIR$LIBDIR"/libOpenCL.*
    is_library_only || refuse_another_architecture \
        "$rebuild, or add LIBRARY_ONLY=1 to install beside it" "$DESTDIR$private"/libOpenCL.*
}

is_built() {
    [[ -f $built/libOpenCL.so || -f $built/libOpenCL.dylib ]] && { is_library_only || [[ -f $built/clmux ]]; }
}

build() {
    # Under sudo, Cargo is seldom set up, and would leave root's files in the user's folder.
    if [[ ${CLMUX_BUILT:-} ]]; then
        is_built || fail "CLMUX_BUILT names $built, which lacks the library or the command"
    elif command -v cargo >/dev/null && ! { [[ ${SUDO_USER:-} ]] && is_built; }; then
        cargo build --release --locked --target-dir "$target"
    else
        is_built || fail "nothing is built, and cargo isn't in PATH: run 'make' first, as a user who has it"
        say "installing what 'make' last built in $built"
    fi
}

# The command writes its own manual and completions, but one that is built for another system can't run.
generate() {
    local shell command=${CLMUX_HOST_COMMAND:-$built/clmux}
    if [[ ${CLMUX_BUILT:-} && -z ${CLMUX_HOST_COMMAND:-} ]] && ! "$command" --version >/dev/null 2>&1; then
        say "$command doesn't run here, so there is no manual; name a clmux that does in CLMUX_HOST_COMMAND"
        return
    fi
    "$command" manual "$generated"
    for shell in bash zsh fish; do "$command" completions $shell >"$generated/$shell"; done
}

# Every change is recorded before it is made, so that it can be undone wherever this is stopped.
remember() {
    [[ $recording ]] || return 0
    grep -qsxF "$1 $2" "$DESTDIR$record" || printf '%s\n' "$1 $2" >>"$DESTDIR$record"
}

# Prints a folder and those above it, as far as they don't exist.
missing_folders() {
    local folder=$1
    while [[ $folder && ! -d $DESTDIR$folder ]]; do
        printf '%s\n' "$folder"
        folder=${folder%/*}
    done
}

# The record's own folders can't be recorded first, so one rename brings them and the record together.
start_record() {
    local missing top unnamed
    missing=$(missing_folders "$private")
    [[ $missing ]] || return 0
    top=${missing##*$'\n'}
    exists "$top" && fail "$DESTDIR$top is not a folder"
    unnamed=$DESTDIR${top%/*}/$draft
    mkdir -p "$unnamed${private#"$top"}"
    printf '%s\n' "folder ${missing//$'\n'/$'\n'folder }" >"$unnamed${record#"$top"}"
    mv "$unnamed" "$DESTDIR$top"
}

make_folder() {
    local folder
    [[ ! -d $DESTDIR$1 ]] || return 0
    missing_folders "$1" | while IFS= read -r folder; do remember folder "$folder"; done
    mkdir -p "$DESTDIR$1"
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
    local path=$1 unnamed=$DESTDIR${1%/*}/$draft
    shift
    make_folder "${path%/*}"
    remember file "$path"
    rm -f "$unnamed"
    "$@" "$unnamed"
    mv -f "$unnamed" "$DESTDIR$path"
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

# pkg-config splits values as a shell does, and takes `#` for the start of a comment.
escaped() { printf '%s\n' "$1" | LC_ALL=C sed "s/[[:space:]\\#'\"{]/\\\\&/g"; }

# It gives the version of OpenCL, as the other loaders' files do.
pkg_config_file() {
    cat <<EOF
# Part of clmux: how to link the loader.
prefix=$(escaped "$PREFIX")
libdir=\${prefix}/$(escaped "$(relative "$PREFIX" "$LIBDIR")")
includedir=\${prefix}/include
$(! has_static_library || echo "static_library=\${libdir}/libOpenCL.a")

Name: OpenCL
Description: clmux, an OpenCL ICD loader
Version: 3.1
Libs: -L\${libdir} -lOpenCL
Libs.private: -pthread -ldl -lm
Cflags: -I\${includedir}
EOF
}

place_library() {
    local name
    program "$built/$library" "$LIBDIR/${names[0]}"
    for name in "${names[@]:1}"; do link "${names[0]}" "$LIBDIR/$name"; done
    ! has_static_library || data "$built/libOpenCL.a" "$LIBDIR/libOpenCL.a"
    make_folder "$PREFIX"
    pkg_config_file >"$generated/OpenCL.pc"
    data "$generated/OpenCL.pc" "$LIBDIR/pkgconfig/OpenCL.pc"
}

place_command() {
    local file
    # The command and the CMake package find the library by this link, wherever LIBDIR is.
    make_folder "$private"
    link "$(relative "$private" "$LIBDIR")/${names[0]}" "$private/$library"
    program "$built/clmux" "$PREFIX/bin/clmux"
    data include/clmux.h "$PREFIX/include/clmux.h"
    for file in packaging/cmake/*; do data "$file" "$PREFIX/share/cmake/OpenCLICDLoader/${file##*/}"; done
    for file in LICENSE-* "$built/THIRD-PARTY-LICENSES"; do
        [[ ! -f $file ]] || data "$file" "$PREFIX/share/doc/clmux/${file##*/}"
    done
    [[ -f $generated/bash ]] || return 0
    for file in "$generated"/*.[1-8]; do data "$file" "$PREFIX/share/man/man${file##*.}/${file##*/}"; done
    data "$generated/bash" "$PREFIX/share/bash-completion/completions/clmux"
    data "$generated/zsh" "$PREFIX/share/zsh/site-functions/_clmux"
    data "$generated/fish" "$PREFIX/share/fish/vendor_completions.d/clmux.fish"
}

is_first_in_linker_cache() {
    [[ $(ldconfig -p | sed -n 's/.*libOpenCL\.so\.1 .* => //p' | head -n 1) -ef $LIBDIR/${names[0]} ]]
}

clean_up() {
    rm -rf "$generated"
    [[ -z $unfinished || -z $recording ]] || say "stopped part of the way: 'make uninstall' undoes what was done"
}

build
choose_names
check_architecture
others=$(other_loaders_files)
[[ -z $others || ${FORCE:-} == 1 ]] || refuse "$others"
# A staged tree becomes a package, whose manager does the uninstalling. But what is set aside must
# be able to come back.
recording=
if [[ -z $DESTDIR || $others ]] || exists "$record"; then recording=1; fi
generated=$(mktemp -d "${TMPDIR:-/tmp}/clmux.XXXXXX")
unfinished=
trap clean_up EXIT
is_library_only || generate

umask 022
unfinished=1
[[ -z $recording ]] || start_record
remember libdir "$LIBDIR"
[[ -z $others ]] || while IFS= read -r path; do set_aside "$path"; done <<<"$others"
place_library
is_library_only || place_command
unfinished=

say "installed in $DESTDIR$PREFIX"
renew_linker_cache "$LIBDIR"
[[ $DESTDIR ]] || is_library_only || is_first_in_linker_cache ||
    say "a program that doesn't look in $LIBDIR first gets clmux with: $PREFIX/bin/clmux run PROGRAM"
