//! The Android build on a real firmware's linker, libraries and driver, as Termux and an app run it.
//!
//! The firmware isn't ours to share, so this is run by hand. `docs/android.md` says how.

extern crate OpenCL as clmux;

mod command;
mod firmware;
mod linker;
mod phone;
mod properties;
#[path = "../support/mod.rs"]
mod support;
mod vendor;

use std::path::Path;
use std::process::Command;

const PROBE: &str = "tests/c/probe.c";
/// The letters for what a file defines, and for what it can't start without.
const DEFINED: &str = "TWiBDRV";
const NEEDED: &str = "U";

#[track_caller]
fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
}

/// A file's dynamic symbols with their versions, if `nm` marks them with one of these letters.
fn symbols(file: &Path, kinds: &str) -> Vec<String> {
    let lines = support::build::tool(Command::new("nm").arg("--dynamic").arg(file));
    let wanted = lines.lines().filter_map(|line| {
        let mut fields = line.rsplit(' ');
        fields.next().filter(|_| fields.next().is_some_and(|kind| kinds.contains(kind)))
    });
    wanted.map(String::from).collect()
}
