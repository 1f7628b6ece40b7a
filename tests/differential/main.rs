//! Whatever another loader does successfully, clmux does with the same result.
//!
//! Each seed makes up drivers, `.icd` files and a program's steps. The program runs on a peer, and
//! then on clmux with the steps that succeeded there. The peers are Debian's ocl-icd and conda's.
//!
//! - `CLMUX_TEST_PEERS` adds further loaders, as a colon-separated list of paths.
//! - `CLMUX_TEST_SEEDS` chooses the seeds, as `FIRST..END` or as one number.
//!
//! clmux differs from its peers on purpose in a few ways, which are kept out of the comparison:
//!
//! - It orders platforms in its own way, and lists a driver once however many files name it. So
//!   platforms are compared as a set, and the default platform is used only where there is just one.
//! - It may load drivers that a peer passes over, and refuses calls on which a peer crashes.
//! - It skips a driver with an unresolved symbol, as the Khronos loader does. No driver here has one.

extern crate OpenCL as clmux;

#[path = "../support/mod.rs"]
mod support;

mod api;
mod drivers;
mod scenario;

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::Path;
use std::{env, fs};

use scenario::{Parts, SUBJECT, Scenario, Step};
use support::{Run, build};

const SEEDS: Range<u64> = 0..1500;
const FAULTS_SHOWN: usize = 5;

#[test]
fn clmux_does_whatever_its_peers_do() {
    let folder = tempfile::tempdir().unwrap();
    let parts = compile(folder.path());
    let mut results = vec![0; parts.peers.len()];
    let mut faults = Vec::new();
    for seed in seeds() {
        let scenario = Scenario::new(seed, &parts);
        for (peer, results) in parts.peers.iter().zip(&mut results) {
            match compare(&scenario, &parts.client, peer) {
                Ok(count) => *results += count,
                Err(fault) => {
                    faults.push(format!("seed {seed}, beside {}:\n{fault}", peer.display()))
                }
            }
        }
    }
    let shown = faults[..faults.len().min(FAULTS_SHOWN)].join("\n\n");
    assert!(faults.is_empty(), "{} runs differ, among them:\n\n{shown}", faults.len());
    for (peer, results) in parts.peers.iter().zip(results) {
        println!("{results} results are the same as on {}", peer.display());
        // A peer that achieves little would make the comparison empty.
        assert!(seeds().count() < 100 || results > 10 * seeds().count());
    }
}

fn seeds() -> Range<u64> {
    let Ok(text) = env::var("CLMUX_TEST_SEEDS") else { return SEEDS };
    let number = |text: &str| text.parse().expect("CLMUX_TEST_SEEDS is FIRST..END or one number");
    text.split_once("..")
        .map_or_else(|| number(&text)..number(&text) + 1, |(first, end)| number(first)..number(end))
}

fn compile(folder: &Path) -> Parts {
    build::provide(&["packages", "opencl-c-headers", "ocl-icd-libopencl1"]);
    let conda = build::provide(&["pocl7"]).join("lib/libOpenCL.so.1");
    let mut peers = vec![build::system_library("libOpenCL.so.1"), conda];
    let further = env::var_os("CLMUX_TEST_PEERS").unwrap_or_default();
    peers.extend(env::split_paths(&further).filter_map(|path| std::path::absolute(path).ok()));

    let functions = api::read(folder);
    let include = format!("-I{}", folder.display());
    let compile = |name: &str, flags: &str| {
        let flags: Vec<_> = flags.split(' ').chain(["-fvisibility=hidden", &include]).collect();
        build::compile(&format!("tests/differential/{name}.c"), &flags)
    };
    let driver = |flags| compile("driver", &format!("-shared -fPIC {flags}"));
    Parts {
        functions,
        client: compile("client", "-rdynamic"),
        drivers: drivers::BUILDS.map(driver).into(),
        layer: compile("layer", "-shared -fPIC"),
        peers,
    }
}

/// Gives the number of results that were compared, or else an account of the first difference.
fn compare(scenario: &Scenario, client: &Path, peer: &Path) -> Result<usize, String> {
    let theirs = run(scenario, client, peer, scenario.steps.iter());
    assert_ne!(theirs.loader.as_deref(), Some("clmux"), "{} is no peer", peer.display());
    let achieved: BTreeSet<_> = theirs.results.iter().map(|result| step_of(result)).collect();
    // What a peer that crashed did after its last result is not known to work.
    let last =
        scenario.steps.iter().rposition(|step| theirs.has_exited || achieved.contains(&*step.text));
    let Some(last) = last else { return Ok(0) };
    let steps = || {
        scenario.steps[..=last]
            .iter()
            .filter(|step| step.is_setup || achieved.contains(&*step.text))
    };

    let ours = run(scenario, client, &build::loader(), steps());
    let difference = match theirs.results.iter().find(|result| !ours.results.contains(result)) {
        Some(missing) => {
            let instead = ours.results.iter().filter(|result| step_of(result) == step_of(missing));
            format!("the peer: {missing}\nclmux: {:?}", instead.collect::<Vec<_>>())
        }
        None if theirs.has_exited
            && !(ours.has_exited && ours.loader.as_deref() == Some("clmux")) =>
        {
            "clmux did not end well".into()
        }
        None if !ours.complaints.is_empty() && theirs.complaints.is_empty() => {
            "clmux was not silent".into()
        }
        None => return Ok(theirs.results.len()),
    };
    let setup: Vec<_> = steps().filter(|step| step.is_setup).map(|step| &*step.text).collect();
    let log = Step { text: "- set CLMUX_LOG=info".into(), is_setup: true };
    let report =
        run(scenario, client, &build::loader(), [&log].into_iter().chain(steps())).complaints;
    Err(format!("{}\n{difference}\n{}\n{report}", setup.join("\n"), ours.status))
}

fn step_of(result: &str) -> &str {
    result.split_once(" => ").map_or(result, |(step, _)| step)
}

struct Outcome {
    results: Vec<String>,
    /// The name that the loader gave, if the program got that far.
    loader: Option<String>,
    has_exited: bool,
    status: String,
    complaints: String,
}

fn run<'a>(
    scenario: &Scenario,
    client: &Path,
    loader: &Path,
    steps: impl Iterator<Item = &'a Step>,
) -> Outcome {
    let sandbox = &scenario.sandbox;
    fs::remove_file(sandbox.path(SUBJECT)).unwrap();
    sandbox.link(loader, SUBJECT);
    // Freed memory is overwritten, so that no peer succeeds by the luck of reading it.
    let run = sandbox.enter(Run::new(client)).env("MALLOC_PERTURB_", "165");
    let output = run.args(steps.map(|step| &step.text)).output();
    let mut results: Vec<_> = output.stdout.lines().map(String::from).collect();
    let name = results.pop_if(|line| line.starts_with("loader: "));
    Outcome {
        results,
        loader: name.map(|line| line.trim_prefix("loader: ").into()),
        has_exited: output.status.success(),
        status: output.status.to_string(),
        complaints: output.stderr,
    }
}
