//! `doctor --fix`, checked by what a program then sees.

use std::fs;

use crate::gpus::AMD;
use crate::machine::{Machine, SYSTEM, USER, after, assert_has};
use crate::support::{Run, build};

fn undo(machine: &Machine, printed: &str) {
    let command = printed.split_once("To undo it: ").unwrap().1.lines().next().unwrap();
    let path = format!("{}:/bin", machine.command.parent().unwrap().display());
    after(command, machine.enter(Run::new("true")).env("PATH", path)).succeeds();
}

fn with_a_crashing_driver() -> Machine {
    let machine = Machine::simulating("linux");
    machine.install("bad", "does=crash at=load");
    machine.install("good", "");
    machine
}

#[test]
fn a_driver_that_crashes_is_switched_off_and_that_can_be_undone() {
    let machine = with_a_crashing_driver();
    assert_eq!(machine.doctor().0["problems"][0]["fixable"], true);
    let printed = machine.clmux("doctor --fix").succeeds().stdout;
    assert_has(&printed, &["make the empty file", "Done, and checked", "OpenCL works"]);
    assert_eq!(machine.platforms(), "good");
    undo(&machine, &printed);
    assert_eq!(machine.doctor().verdict("bad"), "crashed");
}

#[test]
fn a_driver_on_disk_is_registered_and_that_can_be_undone() {
    let machine = AMD.machine();
    AMD.put(&machine, "root/opt/rocm-6.2.0/lib", "");
    let printed = after("umask 0", machine.clmux("doctor --fix")).succeeds().stdout;
    assert_eq!(machine.platforms(), "amdocl64 cpu");
    undo(&machine, &printed);
    assert_eq!(machine.platforms(), "cpu");
}

#[test]
fn a_terminal_is_asked_first() {
    build::provide(&["packages", "bsdutils"]);
    let machine = with_a_crashing_driver();
    for (answer, is_made) in [("", false), ("n", false), ("y", true)] {
        let line = format!("echo {answer} | script -qec '\"$CLMUX\" doctor --fix' /dev/null");
        let shell =
            machine.enter(Run::new("sh")).env("CLMUX", &machine.command).args(["-c", &line]);
        assert_has(&shell.output().stdout, &["Go ahead?"]);
        assert_eq!(machine.path(USER).join("bad.icd").exists(), is_made);
    }
}

#[test]
fn a_cure_that_makes_things_worse_is_taken_back() {
    let machine = AMD.machine();
    machine.install("a", "");
    AMD.put(&machine, "root/opt/rocm-6.2.0/lib", "does=crash at=exit beside=a");
    let output = machine.clmux("doctor --fix").output();
    assert_has(&output.stdout, &["didn't cure it"]);
    assert_eq!(output.status.code(), Some(1));
    assert_eq!(fs::read_dir(machine.path(USER)).unwrap().count(), 0);
}

#[test]
fn a_file_of_the_user_s_is_never_touched() {
    let machine = with_a_crashing_driver();
    fs::rename(machine.path(SYSTEM).join("bad.icd"), machine.prepare(format!("{USER}/bad.icd")))
        .unwrap();
    let read = || fs::read(machine.path(USER).join("bad.icd")).unwrap();
    let before = read();
    assert_has(&machine.clmux("doctor --fix").output().stdout, &["Nothing here can be cured"]);
    assert_eq!(read(), before);
}
