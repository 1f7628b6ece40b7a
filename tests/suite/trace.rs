//! What is printed when a variable asks: the start-up log, and the trace of the program's calls.

mod calls;
mod command;
mod explanations;
mod log;
mod names;
mod process;
mod summary;
mod timeline;

use std::path::{Path, PathBuf};

use serde_json::Value;

use crate::support::{Run, Sandbox, build};

/// A sandbox with only Debian's PoCL.
fn on_pocl() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("/etc/OpenCL/vendors/pocl.icd", "vendors/pocl.icd");
    sandbox
}

/// A sandbox with only Debian's Oclgrind.
fn on_oclgrind() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.entry("vendors/oclgrind.icd", "/usr/lib/oclgrind/liboclgrind-rt-icd.so");
    sandbox
}

/// A sandbox with only Debian's rusticl.
fn on_rusticl() -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.copy("/etc/OpenCL/vendors/rusticl.icd", "vendors/rusticl.icd");
    sandbox
}

/// A sandbox with only `timed_driver.c`.
fn on_timed_driver(flags: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.entry("vendors/timed.icd", build::shared("tests/suite/trace/timed_driver.c", flags));
    sandbox
}

fn client(file: &str, flags: &[&str]) -> PathBuf {
    let libraries: &[&str] =
        if file.ends_with(".cpp") { &["-Wl,--no-as-needed", "-lstdc++"] } else { &[] };
    build::client(&format!("tests/suite/trace/{file}"), &[flags, libraries].concat())
}

/// Runs a scenario of one of the programs in `trace/`, with `CLMUX_TRACE` set.
fn traced(sandbox: &Sandbox, file: &str, scenario: &str, trace: &str) -> Run {
    let run = sandbox.program(client(file, &[])).args(scenario.split(' '));
    run.env("CLMUX_TRACE", trace).env("RUSTICL_ENABLE", "llvmpipe")
}

/// Each pattern must match the end of a line, with `*` and `?` as wildcards. Runs of blanks count
/// as one.
#[track_caller]
fn assert_lines(text: &str, patterns: &[&str]) {
    for pattern in patterns {
        let fits = |line: &str| {
            let line = line.split_whitespace().collect::<Vec<_>>().join(" ");
            clmux::text::matches(&format!("clmux:* {pattern}"), &line)
        };
        assert!(text.lines().any(fits), "no line fits {pattern}\n{text}");
    }
}

fn read(path: impl AsRef<Path>) -> String {
    std::fs::read_to_string(&path).unwrap_or_else(|error| panic!("{:?}: {error}", path.as_ref()))
}

fn events(timeline: &str) -> Vec<Value> {
    serde_json::from_str(timeline).unwrap_or_else(|error| panic!("{error}\n{timeline}"))
}
