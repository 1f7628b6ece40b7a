# shellcheck shell=bash
# What installing and uninstalling share. Like them, it keeps to bash 3.2 and BSD's tools.

say() { echo "clmux: $*" >&2; }
fail() { say "$*"; exit 1; }

DESTDIR=${DESTDIR:-}
# Termux sets PREFIX in the environment.
PREFIX=${PREFIX-/usr/local}
PREFIX=${PREFIX%/}
LIBDIR=${LIBDIR:-$PREFIX/lib}
LIBDIR=${LIBDIR%/}
# zsh and dash hand `PREFIX=~/x` to make unexpanded.
[[ $PREFIX/ == /* && $LIBDIR == /* ]] || fail "PREFIX and LIBDIR must be absolute paths; write \$HOME for ~"
[[ $PREFIX$LIBDIR != *$'\n'* ]] || fail "PREFIX and LIBDIR must not hold a line break"

private=$PREFIX/lib/clmux
# Not beside the library, where ldconfig would point libOpenCL.so.1 back at the other loader.
# shellcheck disable=SC2034 # Used by the scripts that read this one.
aside=$private/set-aside
# Lines of `KIND PATH`, which say what to undo. Paths here, as everywhere, are without DESTDIR.
# shellcheck disable=SC2034
record=$private/installed
# A file or folder has this name while it is made, and gets its own name when it is whole.
# shellcheck disable=SC2034
draft=.clmux-new

exists() { [[ -e $DESTDIR$1 || -L $DESTDIR$1 ]]; }

# has_text FILE -e TEXT...
has_text() (
    export LC_ALL=C
    # BusyBox's grep sees nothing after a NUL. With -q, grep would break the pipe.
    tr '\0' '\n' <"$1" | grep -F "${@:2}"
) >/dev/null 2>&1

# The word "clmux" alone is no sign: another loader's files hold the name of their prefix.
has_our_mark() { has_text "$DESTDIR$1" -e CLMUX_LOG -e '# Part of clmux'; }

# Judges by content, since a package manager may have put either loader there.
is_another_loaders() {
    case $1 in
        "$private"/*) return 1 ;;
        */libOpenCL.* | */OpenCL.pc | */OpenCLICDLoader/*) exists "$1" && ! has_our_mark "$1" ;;
        *) return 1 ;;
    esac
}

# A user's PATH may lack it, and macOS and Termux have none.
ldconfig() { PATH=$PATH:/sbin:/usr/sbin command ldconfig "$@" 2>/dev/null; }

# Renews the dynamic linker's cache, if it covers this folder.
renew_linker_cache() {
    local folder
    [[ -z $DESTDIR ]] || return 0
    while IFS=: read -r folder _; do
        if [[ $folder == /* && $folder -ef $1 ]]; then
            ldconfig || say "run 'sudo ldconfig', so that programs see the change"
        fi
    done < <(ldconfig -vNX)
}
