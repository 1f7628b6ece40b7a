//! The quick suite's cases that need nothing of Linux, with the macOS library as their loader.

use crate::support::build;
use crate::tools;

const MODULES: [&str; 8] =
    ["calls", "devices", "direct", "dispatch", "drivers", "layers", "selection", "trace"];

/// Parts of the names of the cases that can't run here.
const LEFT_OUT: &[&str] = &[];

#[test]
fn the_suite_s_cases_pass() {
    let mut cargo = tools::cargo();
    cargo
        .args(["test", "--test=suite", "--"])
        .args(MODULES.map(|module| format!("{module}::")))
        .args(LEFT_OUT.iter().flat_map(|name| ["--skip", name]))
        .envs(tools::compiler_variables())
        .env("CLMUX_TEST_CC", tools::compiler())
        .env("CLMUX_TEST_LOADER", tools::library())
        .env("CLMUX_TEST_RUNNER", tools::runner());
    let printed = build::tool(&mut cargo);
    for module in MODULES {
        assert!(printed.contains(&format!("test {module}::")), "the suite has no {module}");
    }
    println!("{}", printed.trim_end().lines().next_back().unwrap());
}
