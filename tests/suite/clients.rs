//! Real drivers under real, unmodified programs.

use std::path::Path;

use crate::support::{Run, Sandbox, build};

pub const RIGHT: &str = "result: 1024 of 1024 sums are right";
const POCL: &str = "Portable Computing Language";

pub fn example(sandbox: &Sandbox) -> Run {
    sandbox.program(build::client("examples/vector_add.c", &[]))
}

/// Debian's pyopencl, which prints the platforms that computed right results.
pub fn pyopencl(sandbox: &Sandbox) -> Run {
    let workload = Path::new(build::ROOT).join("tests/python/workload.py");
    sandbox.program("/usr/bin/python3").args(["-W", "ignore"]).arg(workload)
}

/// Its whole output, once that shows that we answered and that nothing was amiss.
pub fn clinfo(run: Run) -> String {
    let output = run.succeeds();
    assert_eq!(output.stderr, "");
    let name = output.stdout.lines().find(|line| line.contains("ICD loader Name"));
    assert!(name.is_some_and(|line| line.ends_with(" clmux")), "{}", output.stdout);
    assert!(!output.stdout.contains("No platform"), "{}", output.stdout);
    output.stdout
}

/// With the example files of these drivers.
fn with(names: &[&str]) -> Sandbox {
    let sandbox = Sandbox::new();
    for name in names {
        sandbox.copy(
            Path::new(build::ROOT).join(format!("icd.d-examples/{name}.icd")),
            format!("vendors/{name}.icd"),
        );
    }
    sandbox
}

fn computes(run: Run, device: &str) {
    let lines = run.lines();
    assert!(lines[0].contains(device) && lines[1] == RIGHT, "{lines:?}");
}

cases! {
    example_on_pocl: computes(example(&with(&["pocl", "mesa", "rusticl"])), "pthread");
    example_on_rusticl: computes(example(&with(&["rusticl"])).env("RUSTICL_ENABLE", "llvmpipe"), "llvmpipe");
    example_on_oclgrind: computes(example(&with(&["oclgrind"])), "Oclgrind");
}

#[test]
fn the_system_s_drivers_are_found_with_no_variable() {
    let sandbox = Sandbox::new();
    let lines = example(&sandbox).unset("OCL_ICD_VENDORS").lines();
    assert_eq!(lines[1], RIGHT);
}

#[test]
fn pyopencl_on_pocl() {
    assert_eq!(pyopencl(&with(&["pocl"])).lines(), [POCL]);
}

/// PoCL 7 is ICD 2: alone, and beside an ICD 1 driver.
#[test]
fn example_on_conda_s_pocl() {
    let sandbox = Sandbox::new();
    let prefix = build::provide(&["pocl7"]);
    sandbox.link(prefix.join("etc/OpenCL/vendors/pocl.icd"), "vendors/pocl.icd");
    let run = || example(&sandbox).env("PATH", format!("{}/bin:/usr/bin:/bin", prefix.display()));
    assert!(run().env("CLMUX_LOG", "info").succeeds().stderr.contains(&format!("{POCL} (ICD 2")));
    computes(run(), "cpu");
    sandbox.driver("z", "");
    computes(run(), "cpu");
}

#[test]
fn oclgrind_s_slots_that_point_back_at_us_reach_oclgrind() {
    let sandbox = with(&["oclgrind"]);
    assert_eq!(sandbox.program(build::client("tests/c/new_queue.c", &[])).lines(), ["0", "-59"]);
}

#[test]
fn pocl_s_and_mesa_s_missing_functions_are_refused() {
    for name in ["pocl", "rusticl"] {
        let sandbox = with(&[name]);
        let run = sandbox
            .program(build::client("tests/c/new_queue.c", &[]))
            .env("RUSTICL_ENABLE", "llvmpipe");
        assert_eq!(run.lines(), ["0", "-59"], "{name}");
    }
}

#[test]
fn clinfo_prints_what_it_does_on_ocl_icd() {
    let sandbox = with(&["pocl", "mesa", "rusticl"]);
    // PoCL's memory figures otherwise follow what is free at that moment.
    let run = || sandbox.program("clinfo").env("POCL_MEMORY_LIMIT", "1");
    let (ours, theirs) = (clinfo(run()), run().unset("LD_LIBRARY_PATH").succeeds().stdout);
    assert!(theirs.contains("OCL Icd free software"));
    // Sorted, since ocl-icd leaves tied platforms in the order that it read them.
    let lines = |text: &str| {
        let (drivers, _) = text.split_once("ICD loader properties").unwrap();
        // PoCL may give the processor's speed of that moment.
        let steady = drivers.lines().filter(|line| !line.contains("Max clock frequency"));
        let mut lines: Vec<_> = steady.map(String::from).collect();
        lines.sort();
        lines
    };
    assert_eq!(lines(&ours), lines(&theirs));
    assert!(ours.contains("pthread") && ours.contains("Clover"));
}

#[test]
fn clpeak_measures_kernel_latency() {
    let sandbox = with(&["pocl"]);
    let output =
        sandbox.program("clpeak").arg("--kernel-latency").env("CLMUX_LOG", "info").succeeds();
    assert!(output.stdout.contains("Kernel launch latency : "), "{}", output.stdout);
    assert!(output.stderr.contains(&format!("clmux: platform 0: {POCL}")));
}
