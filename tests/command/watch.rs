//! `doctor --run` on programs that work, fail, crash and hang.

use std::io::{BufRead, BufReader};
use std::path::PathBuf;
use std::process::Stdio;

use crate::machine::{Diagnosis, Machine, after, assert_has, ocl_icd, text};
use crate::program::script;
use crate::support::{Run, build};

fn builder() -> PathBuf {
    build::client("tests/command/builds.c", &[])
}

/// A good driver, and one that misbehaves only where the command sets the variable `app`.
fn machine(options: &str) -> Machine {
    let machine = Machine::new();
    machine.install("a", "");
    machine.install("z", &format!("beside=app {options}"));
    machine
}

fn in_app(machine: &Machine, options: &str) -> Run {
    let launcher = script(machine, "start", &format!("#!/bin/sh\napp=1 {}\n", builder().display()));
    machine.clmux(&format!("doctor --json {options} --run")).arg(launcher)
}

#[test]
fn a_program_that_works_keeps_its_arguments_and_its_output() {
    let machine = machine("");
    let line = format!("echo \"$1\"; printf partial >&2; {}", builder().display());
    let output = machine.clmux("doctor --run sh -c").args([&line, "-", "--json"]).succeeds();
    assert!(output.stdout.starts_with("--json\nOpenCL works"), "{}", output.stdout);
    assert_has(&output.stdout, &["driver a from", "loaded in", "platform 1: z", "exit status: 0"]);
    assert!(!output.stdout.contains("not linked"), "{}", output.stdout);
    assert_eq!(output.stderr, "partial");
}

#[test]
fn the_driver_that_a_program_dies_or_hangs_in_is_named() {
    for (options, timeout, parts) in [
        ("does=crash at=load", "", ["died while starting", "libz.so (driver z)"]),
        ("does=crash at=build", "", ["died in clBuildProgram", "platform z (driver z)"]),
        ("does=hang at=load", "--timeout 2", ["hung while starting", "(driver z)"]),
        ("does=hang at=build", "--timeout 2", ["hung in clBuildProgram", "(driver z)"]),
    ] {
        let machine = machine(options);
        let diagnosis = Diagnosis::read(&in_app(&machine, timeout).output());
        diagnosis.assert_problem(&parts);
        let workaround = text(&diagnosis.0["problems"][0]["workaround"]);
        Diagnosis::read(&after(workaround, in_app(&machine, "")).output()).assert_healthy();
    }
}

#[test]
fn the_first_failing_calls_are_shown_with_the_build_log() {
    let diagnosis = Diagnosis::read(&in_app(&machine("does=error at=build"), "").output());
    diagnosis.assert_problem(&["clBuildProgram(", "CL_BUILD_PROGRAM_FAILURE", "no back end"]);
    assert_eq!(diagnosis.0["run"]["failed_calls"], 1);
}

#[test]
fn a_script_that_hides_the_drivers_or_makes_no_call_is_told_so() {
    let machine = machine("");
    let run = |line: &str| {
        Diagnosis::read(&machine.clmux("doctor --json --run sh -c").arg(line).output())
    };
    run(&format!("OCL_ICD_VENDORS=home/ {}", builder().display()))
        .assert_problem(&["no OpenCL platform", "variable"]);
    run("exit 3").assert_problem(&["no OpenCL call", "exit status: 3"]);
    run("true").assert_healthy();
    assert_eq!(machine.clmux("doctor --run nowhere").output().status.code(), Some(2));
}

#[test]
fn a_program_s_own_message_that_names_clmux_is_passed_on() {
    let message = "ls: /opt/clmux: No such file\nclmux: no driver is named x\nclmux: 3";
    let machine = machine("");
    let output =
        machine.clmux("doctor --run sh -c").args(["printf %s \"$0\" >&2", message]).succeeds();
    assert_eq!(output.stderr, message);
}

#[test]
fn a_long_call_is_left_alone_until_the_second_ctrl_c() {
    let machine = machine("does=hang at=build");
    let mut run = machine.clmux("doctor --run env app=1").arg(builder());
    let mut doctor = run.command.stdout(Stdio::piped()).stderr(Stdio::piped()).spawn().unwrap();
    let mut lines = BufReader::new(doctor.stderr.take().unwrap()).lines().map(Result::unwrap);
    assert!(lines.any(|line| line.contains("has been in clBuildProgram for 30 s")));
    // The program gets neither signal, and so stands for one that doesn't act on them.
    // SAFETY: takes no pointer. The process is our child.
    let press = || assert_eq!(unsafe { libc::kill(doctor.id() as libc::pid_t, libc::SIGINT) }, 0);
    press();
    assert!(lines.any(|line| line.contains("still in clBuildProgram; press Ctrl-C again")));
    press();
    let page = String::from_utf8(doctor.wait_with_output().unwrap().stdout).unwrap();
    assert_has(&page, &["interrupted in clBuildProgram", "(driver z)"]);
}

#[test]
fn a_script_outlives_a_program_that_ended_inside_a_call() {
    let machine = machine("does=exit at=build");
    // In the second case, nobody waits for the program.
    for then in ["; sleep 7", "& exec sleep 7"] {
        let line = format!("app=1 {} {then}", builder().display());
        let output = machine.clmux("doctor --json --timeout 2 --run sh -c").arg(line).output();
        Diagnosis::read(&output).assert_healthy();
    }
}

#[test]
fn a_script_outlives_a_program_that_died_while_a_driver_was_starting() {
    let machine = machine("does=crash at=load");
    let line = format!("app=1 {}; sleep 3", builder().display());
    let output = machine.clmux("doctor --json --timeout 2 --run sh -c").arg(line).output();
    let diagnosis = Diagnosis::read(&output);
    diagnosis.assert_healthy();
    assert_has(&diagnosis.notes().concat(), &["processes stopped while starting", "(driver z)"]);
}

#[test]
fn a_loader_that_the_run_did_not_use_is_mentioned_only_for_a_program_that_links_it() {
    let machine = machine("");
    machine.copy(ocl_icd(), "other/libOpenCL.so.1");
    let notes = |run: Run| {
        Diagnosis::read(&run.env("LD_LIBRARY_PATH", machine.path("other")).output()).notes()
    };
    let doctor = || machine.clmux("doctor --json --run");
    assert_eq!(notes(doctor().args(["sh", "-c"]).arg(builder())), [""; 0]);
    let parts = ["when started without clmux run", "ocl-icd, which finds 2 devices"];
    assert_has(&notes(doctor().arg(builder())).concat(), &parts);
}

#[test]
fn a_command_may_follow_two_dashes_and_may_remove_itself() {
    let machine = machine("");
    let once = script(&machine, "once", "#!/bin/sh\n/bin/rm \"$0\"\n");
    Diagnosis::read(&machine.clmux("doctor --json --run --").arg(&once).output()).assert_healthy();
    assert!(!once.exists());
}
