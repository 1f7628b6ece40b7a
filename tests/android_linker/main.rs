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

const PROBE: &str = "tests/c/probe.c";

#[track_caller]
fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
}

/// A library's dynamic symbols, with their versions. `which` is an option of `nm`.
fn symbols(file: &std::path::Path, which: &str) -> Vec<String> {
    let mut nm = std::process::Command::new("nm");
    let names = support::build::tool(nm.args(["--dynamic", "--just-symbols", which]).arg(file));
    names.lines().map(String::from).collect()
}
