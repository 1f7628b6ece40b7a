//! `disable` and `enable`, checked by what a program then sees.

use std::fs;

use crate::machine::{Machine, SYSTEM, USER, assert_has, ocl_icd};
use crate::support::Run;

fn machine() -> Machine {
    let machine = Machine::simulating("linux");
    machine.install("a", "");
    machine.install("b.1", "");
    machine
}

fn refusal(run: Run) -> String {
    let output = run.output();
    assert_eq!(output.status.code(), Some(2));
    output.stderr
}

#[test]
fn a_driver_goes_off_and_on_however_often_it_is_asked() {
    let machine = machine();
    for (command, platforms) in [
        ("disable B.1", "a"),
        ("disable b.1", "a"),
        ("enable b.1", "a b.1"),
        ("enable b.1", "a b.1"),
    ] {
        assert_eq!(machine.clmux(command).succeeds().stderr, "");
        assert_eq!(machine.platforms(), platforms);
        let switch = fs::read(machine.path(USER).join("b.1.icd")).ok();
        assert_eq!(switch, (platforms == "a").then(Vec::new));
    }
}

#[test]
fn a_driver_that_is_off_is_no_fault_until_nothing_is_left() {
    let machine = machine();
    machine.clmux("disable a").succeeds();
    machine.doctor().assert_healthy();
    fs::remove_file(machine.path(SYSTEM).join("b.1.icd")).unwrap();
    machine.doctor().assert_problem(&["switched off", "clmux enable a"]);
}

#[test]
fn the_advised_command_works_in_a_shell_for_any_name() {
    let machine = machine();
    machine.install_as(format!("{SYSTEM}/-it's $(x)\n.icd"), "odd", "does=crash at=load");
    let advice = machine.doctor().0["problems"][0]["workaround"].clone();
    let shell = machine.enter(Run::new("/bin/bash")).args(["-c", advice.as_str().unwrap()]);
    shell.env("PATH", machine.command.parent().unwrap()).succeeds();
    machine.doctor().assert_healthy();
}

#[test]
fn a_file_with_content_or_a_link_is_left_alone() {
    let machine = machine();
    let file = machine.write(format!("{USER}/a.icd"), "# mine\n");
    let link = machine.link(machine.path("target"), format!("{USER}/b.1.icd"));
    for command in ["disable a", "enable a", "disable b.1", "enable b.1"] {
        assert_has(&refusal(machine.clmux(command)), &["is not an empty file"]);
        assert_eq!(fs::read(&file).unwrap(), b"# mine\n");
        assert!(link.is_symlink() && !link.exists());
    }
}

#[test]
fn only_a_real_driver_s_name_is_taken() {
    let machine = machine();
    assert_has(&refusal(machine.clmux("disable c")), &["there are: a b b.1 nvidia"]);
    assert_has(&refusal(machine.clmux("disable ../a")), &["not a path"]);
    assert_has(&refusal(machine.clmux("disable a").unset("HOME")), &["set HOME"]);
    assert!(!machine.path("home").exists());
}

#[test]
fn a_system_loader_that_won_t_obey_is_named() {
    let machine = machine();
    machine.copy(ocl_icd(), "other/libOpenCL.so.1");
    let disable = machine.clmux("disable a").env("LD_LIBRARY_PATH", machine.path("other"));
    assert_has(&disable.succeeds().stderr, &["ocl-icd", "won't obey", "clmux run"]);
}

#[test]
fn a_switch_survives_an_upgrade_and_a_careless_umask() {
    let machine = machine();
    let old = machine.install("amdocl64_60200_66", "");
    crate::machine::after("umask 0", machine.clmux("disable amdocl64")).succeeds();
    machine.entry(format!("{SYSTEM}/amdocl64_60300_1.icd"), old);
    assert_eq!(machine.platforms(), "a b.1");
}

#[test]
fn a_variable_that_overrules_the_switch_is_named() {
    let machine = machine();
    let (folder, library) = (machine.path(SYSTEM), machine.path("drivers/liba.so"));
    for (name, value) in [
        ("OCL_ICD_VENDORS", &folder),
        ("OPENCL_VENDOR_PATH", &folder),
        ("OCL_ICD_FILENAMES", &library),
    ] {
        let warning = machine.clmux("disable a").env(name, value).succeeds().stderr;
        assert_has(&warning, &["no effect", name]);
        assert_eq!(machine.probe("platforms").env(name, value).lines(), ["a b.1"]);
    }
    let warning = machine.clmux("enable a").env("CLMUX_DRIVERS", "!a").succeeds().stderr;
    assert_has(&warning, &["stays off", "CLMUX_DRIVERS"]);
}
