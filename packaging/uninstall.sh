#!/usr/bin/env bash
# `make uninstall`: undoes what the installation recorded, so it needs no build.
set -euo pipefail
cd "$(dirname "$0")/.."
. packaging/common.sh

# each KIND COMMAND: runs the command on the recorded paths of that kind, deepest first.
each() {
    local path
    sed -n "s/^$1 //p" <<<"$recorded" | LC_ALL=C sort -r | while IFS= read -r path; do "$2" "$path"; done
}

# A package manager may have put its loader over ours since.
remove_file() {
    rm -f "$DESTDIR${1%/*}/$draft"
    if [[ -e $DESTDIR$1 ]] && is_another_loaders "$1"; then
        say "left $DESTDIR$1, which is now another loader's"
    else
        rm -f "$DESTDIR$1"
    fi
}

put_back() {
    exists "$aside$1" || return 0
    if exists "$1"; then
        say "left $DESTDIR$aside$1, since a newer file has taken its place"
    else
        mkdir -p "$DESTDIR${1%/*}"
        mv "$DESTDIR$aside$1" "$DESTDIR$1"
        say "put back $DESTDIR$1"
    fi
}

remove_if_empty() { rmdir "$DESTDIR$1" 2>/dev/null || true; }

# An installation that was stopped before it had a record leaves at most this one folder.
remove_draft_of_record() {
    local folder=$private
    while [[ $folder ]]; do
        folder=${folder%/*}
        [[ ! -O $DESTDIR$folder/$draft ]] || rm -rf "${DESTDIR}${folder}/${draft:?}"
    done
}

remove_draft_of_record
if ! exists "$record"; then
    say "there is no record of an installation in $DESTDIR$PREFIX; give the PREFIX that 'make install' had"
    exit 0
fi
recorded=$(cat "$DESTDIR$record")
each file remove_file
# If this is stopped and run again, it must not remove the files that it has put back.
grep -v '^file ' <<<"$recorded" >"$DESTDIR$private/$draft" || true
mv -f "$DESTDIR$private/$draft" "$DESTDIR$record"
each aside put_back
each libdir renew_linker_cache
rm "$DESTDIR$record"
each folder remove_if_empty
say "removed from $DESTDIR$PREFIX"
