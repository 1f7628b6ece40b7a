//! The processor time that each part of the trace adds to a call, on a driver that does almost nothing.
//!
//! To measure Intel's intercept layer in the same run, give the path of its `libOpenCL.so`.

extern crate OpenCL as clmux;

#[path = "../../tests/support/mod.rs"]
mod support;

use std::path::Path;

use support::{Run, Sandbox, build};

/// Each setting is run this many times, in turn with the others, and the best time counts.
const RUNS: usize = 5;

const OURS: [(&str, &str); 5] = [
    ("no trace", ""),
    ("`errors`", "CLMUX_TRACE=errors"),
    ("`summary`", "CLMUX_TRACE=summary"),
    ("`calls`", "CLMUX_TRACE=calls"),
    ("timeline", "CLMUX_TIMELINE=/dev/null"),
];
const INTERCEPT_LAYER: [(&str, &str); 4] = [
    ("no option", ""),
    (
        "device time, host time and leaks",
        "CLI_DevicePerformanceTiming=1 CLI_HostPerformanceTiming=1 CLI_LeakChecking=1",
    ),
    ("call log", "CLI_CallLogging=1"),
    (
        "call log with thread and time",
        "CLI_CallLogging=1 CLI_CallLoggingThreadNumber=1 CLI_CallLoggingElapsedTime=1",
    ),
];

/// Gives each call's name and time. The text of the trace goes to `/dev/null`.
fn measure(
    sandbox: &Sandbox,
    program: &Path,
    layer: Option<&Path>,
    variables: &str,
) -> Vec<(String, f64)> {
    let shell = Run::new("sh").heavy().args(["-c", "exec \"$0\" 2>/dev/null"]).arg(program);
    let variables: Vec<_> = variables.split(' ').filter_map(|pair| pair.split_once('=')).collect();
    let mut run = sandbox.enter(shell).envs(&variables);
    if let Some(layer) = layer {
        run = run.env("LD_PRELOAD", layer).env("CLI_OpenCLFileName", build::loader());
    }
    let parse =
        |line: &str| line.split_once(' ').map(|(name, time)| (name.into(), time.parse().unwrap()));
    run.succeeds().stdout.lines().filter_map(parse).collect()
}

fn main() {
    let layer = std::env::args().skip(1).find(|word| word.contains('/'));
    let layer = layer.map(|path| Path::new(&path).canonicalize().unwrap());
    let sandbox = Sandbox::new();
    sandbox.entry("vendors/timed.icd", build::shared("tests/suite/trace/timed_driver.c", &["-O2"]));
    let program = build::client("benches/trace/calls.c", &["-O2"]);

    let mut settings = OURS.map(|setting| ("clmux", None, setting)).to_vec();
    if let Some(layer) = &layer {
        settings
            .extend(INTERCEPT_LAYER.map(|setting| ("Intercept layer", Some(&**layer), setting)));
    }
    let run_all = || -> Vec<_> {
        let run = |&(_, layer, (_, variables))| measure(&sandbox, &program, layer, variables);
        settings.iter().map(run).collect()
    };
    let runs: Vec<_> = (0..RUNS).map(|_| run_all()).collect();
    let best = |setting: usize, call: usize| {
        runs.iter().map(|run| run[setting][call].1).fold(f64::INFINITY, f64::min)
    };

    let calls: Vec<_> = runs[0][0].iter().map(|(name, _)| name.as_str()).collect();
    println!(
        "\n| Nanoseconds added | {} |\n|{}",
        calls.join(" | "),
        "---|".repeat(calls.len() + 1)
    );
    for (setting, (tool, _, (name, _))) in settings.iter().enumerate().skip(1) {
        let added = |call| format!("{:.0}", best(setting, call) - best(0, call));
        println!(
            "| {tool}, {name} | {} |",
            (0..calls.len()).map(added).collect::<Vec<_>>().join(" | ")
        );
    }
}
