//! What `make dist` builds, each installed in a root or environment of its own.

mod aar;
mod conda;
mod debian;
mod homebrew;
mod tarballs;
mod termux;
mod wheels;

use std::fs;
use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;

use super::with_network;
use crate::support::build;

const VERSION: &str = env!("CARGO_PKG_VERSION");

/// A file or folder in `target/dist`. `*` in its name stands for the version.
fn artefact(name: &str) -> PathBuf {
    static DIST: LazyLock<PathBuf> = LazyLock::new(|| {
        let mut make = with_network("make");
        build::tool(
            make.args(["-C", build::ROOT, "dist"]).env("CARGO_TARGET_DIR", target_folder()),
        );
        target_folder().join("dist")
    });
    DIST.join(name.replace('*', VERSION))
}

fn target_folder() -> &'static Path {
    Path::new(build::SCRATCH).parent().unwrap()
}

/// Runs a tool, given as words separated by blanks, on a file.
fn inspect(tool: &str, file: &Path) -> String {
    let words: Vec<_> = tool.split(' ').collect();
    build::tool(Command::new(words[0]).args(&words[1..]).arg(file))
}

fn unzip(archive: &Path, folder: &Path) {
    build::provide(&["packages", "unzip"]);
    build::tool(Command::new("unzip").arg("-q").arg(archive).arg("-d").arg(folder));
}

/// `cargo xtask inspect` checks what was built. A packaged file must be that one, byte for byte.
fn assert_is_build_for(target: &str, name: &str, file: &Path) {
    let built = target_folder().join(target).join("release").join(name);
    assert!(fs::read(file).unwrap() == fs::read(built).unwrap(), "{}", file.display());
}

fn assert_has_licences(file: &Path) {
    let text = fs::read_to_string(file).unwrap();
    for sign in ["\nlibc v", "\nclap v", "\ngimli v", "Permission is hereby granted"] {
        assert!(text.contains(sign), "{} lacks {sign}", file.display());
    }
    assert!(!text.contains("cbindgen"), "that crate is only used by tests");
}

#[test]
fn every_file_has_a_checksum() {
    let mut check = Command::new("sha256sum");
    let checked = build::tool(check.args(["--check", "SHA256SUMS"]).current_dir(artefact("")));
    let files = fs::read_dir(artefact("")).unwrap().map(|entry| entry.unwrap().path());
    assert_eq!(checked.lines().count(), files.filter(|path| path.is_file()).count() - 1);
}
