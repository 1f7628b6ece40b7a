//! `doctor` on drivers and layers that crash, hang, clash, make noise or compute wrongly.

use std::fs::File;
use std::process::Stdio;
use std::thread;
use std::time::Duration;

use crate::machine::{Diagnosis, Machine, SYSTEM, USER, assert_has};

/// Only hangs run into it, and a loaded test machine must not.
const IMPATIENT: &str = "doctor --timeout 2";

#[test]
fn a_driver_that_dies_is_named_and_the_rest_are_checked() {
    for (options, cause) in [
        ("does=crash at=load", "crashed while starting, with signal: 6 (SIGABRT)"),
        ("does=crash at=list", "crashed while listing devices"),
        ("does=crash at=exit", "crashed as the program exited"),
        ("does=exit at=load", "ended the program while starting"),
    ] {
        let machine = Machine::simulating("linux");
        machine.install("bad", options);
        machine.install("good", "");
        let diagnosis = machine.doctor();
        assert_eq!(diagnosis.verdict("bad"), "crashed");
        diagnosis.assert_problem(&["Driver bad", cause, "clmux disable bad", "last words of bad"]);
        assert_eq!(diagnosis.kernels(), ["good-cpu0 passed"]);
    }
}

/// Waits for every process that holds the mock's lock to end.
fn assert_none_is_left(machine: &Machine) {
    use std::os::fd::AsRawFd;
    let lock = File::open(machine.path("lock")).unwrap();
    let is_free = |_| {
        thread::sleep(Duration::from_millis(10));
        // SAFETY: the descriptor is open.
        unsafe { libc::flock(lock.as_raw_fd(), libc::LOCK_EX | libc::LOCK_NB) == 0 }
    };
    assert!((0..2000).any(is_free), "a driver's process is still running");
}

#[test]
fn a_driver_that_hangs_is_named_and_killed_with_what_it_forked() {
    let machine = Machine::new();
    machine.install("bad", "does=hang at=list forks=lock");
    machine.install("good", "");
    let diagnosis = Diagnosis::of(machine.clmux(IMPATIENT));
    assert_eq!(diagnosis.verdict("bad"), "hung");
    diagnosis.assert_problem(&["no answer in 2.0 s", "export CLMUX_DRIVERS='!bad'"]);
    assert_eq!(diagnosis.kernels(), ["good-cpu0 passed"]);
    assert_none_is_left(&machine);
}

#[test]
fn no_probe_outlives_the_command() {
    let machine = Machine::new();
    machine.install("bad", "does=hang at=load forks=lock marks=loaded");
    let mut run = machine.clmux("doctor --timeout 1000");
    let mut doctor = run.command.stdout(Stdio::null()).spawn().unwrap();
    while !machine.path("loaded").exists() {
        assert!(doctor.try_wait().unwrap().is_none());
        thread::sleep(Duration::from_millis(10));
    }
    doctor.kill().and_then(|()| doctor.wait()).unwrap();
    assert_none_is_left(&machine);
}

#[test]
fn noise_and_forks_do_not_disturb_the_answer() {
    let machine = Machine::new();
    machine.install("a", "noisy chatty forks=lock");
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_eq!(diagnosis.kernels(), ["a-cpu0 passed"]);
    assert_none_is_left(&machine);
}

#[test]
fn drivers_that_clash_are_both_named() {
    for (options, what) in [
        ("does=crash at=load", "crashed"),
        ("does=crash at=exit", "crashed as the program exited"),
        ("does=error at=list", "failed: the driver loads, but finds no device"),
    ] {
        let machine = Machine::new();
        for name in ["a", "b", "c", "e"] {
            machine.install(name, "");
        }
        machine.install("d", &format!("{options} beside=b"));
        let diagnosis = machine.doctor();
        assert_eq!(diagnosis.verdict("d"), "clash");
        diagnosis.assert_problem(&["Driver d", &format!("works alone, but beside b it {what}")]);
        assert_eq!(diagnosis.kernels().len(), 4);
    }
}

#[test]
fn a_kernel_that_fails_is_explained_and_later_devices_are_still_tried() {
    for (options, parts) in [
        ("does=wrong at=run", ["wrong result", "at item 63"]),
        ("does=error at=build", ["clBuildProgram gave CL_BUILD_PROGRAM_FAILURE", "no back end"]),
        ("does=crash at=build", ["crashed while running a kernel", "last words of a"]),
        ("does=crash at=run beside=z", ["works alone, but not beside z", "crashed"]),
        ("does=hang at=run", ["hung while running a kernel", "no answer in 6."]),
    ] {
        let machine = Machine::new();
        machine.install("a", &format!("cpus=3 device=1 {options}"));
        if options.contains("beside") {
            machine.install("z", "cpus=0");
        }
        let diagnosis = Diagnosis::of(machine.clmux(IMPATIENT));
        diagnosis.assert_problem(&[&["Device 1 (a-cpu1)"][..], &parts].concat());
        assert_eq!(diagnosis.kernels(), ["a-cpu0 passed", "a-cpu1 failed", "a-cpu2 passed"]);
    }
}

#[test]
fn a_healthy_driver_is_started_once_alone_and_once_in_company() {
    let machine = Machine::new();
    machine.install("a", "chatty");
    let printed = machine.clmux("doctor").env("CLMUX_LOG", "warn").succeeds().stderr;
    assert_eq!(printed.matches("a: load").count(), 2, "{printed}");
}

#[test]
fn a_device_without_a_compiler_is_no_fault() {
    let machine = Machine::new();
    machine.install("fpga", "cpus=0 others=1 no_compiler does=crash at=build");
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_eq!(diagnosis.kernels(), ["fpga-other0 no_compiler"]);
}

#[test]
fn layers_are_probed_too() {
    let machine = Machine::new();
    machine.install("a", "");
    let layers = [
        machine.layer("fine", "-DNEW"),
        machine.layer("failing", "-DNEW fault=init"),
        machine.library("libcrashing.so", "fault=crash when=load"),
        machine.library("libdriver.so", ""),
    ];
    let layers = std::env::join_paths(layers).unwrap();
    let diagnosis = Diagnosis::of(machine.clmux("doctor").env("OPENCL_LAYERS", layers));
    let verdicts = ["fine", "failing", "crashing", "driver"].map(|name| diagnosis.verdict(name));
    assert_eq!(verdicts, ["ok", "failed", "crashed", "not_a_layer"]);
    assert_has(&diagnosis.problems()[1], &["Layer crashing", "take it out of OPENCL_LAYERS"]);
    assert_eq!(diagnosis.kernels(), ["a-cpu0 passed"]);
}

#[test]
fn disabling_is_not_advised_where_it_would_be_refused() {
    let machine = Machine::simulating("linux");
    machine.install_as(format!("{USER}/x.icd"), "first", "does=crash at=list");
    machine.install_as(format!("{SYSTEM}/x.icd"), "second", "");
    let file = machine.path(USER).join("x.icd");
    machine.doctor().assert_problem(&[&format!("remove {}", file.display())]);
}
