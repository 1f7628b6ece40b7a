//! `doctor` where programs get another loader, checked against what a program on that loader does.

use std::fs;

use crate::binding::{linked_to, unlinked};
use crate::machine::{Diagnosis, Machine, SYSTEM, USER, assert_has, ocl_icd};
use crate::support::{Run, build};

/// A machine whose own loader is ocl-icd, edited to read the simulated system's folder.
fn on_ocl_icd() -> Machine {
    const FOLDER: &[u8; 20] = b"/etc/OpenCL/vendors\0";
    let machine = Machine::simulating("linux");
    let mut loader = fs::read(ocl_icd()).unwrap();
    let start = memchr::memmem::find(&loader, FOLDER).unwrap();
    loader[start..][..FOLDER.len()].copy_from_slice(b"the-system-s-folder\0");
    fs::create_dir_all(machine.path(SYSTEM)).unwrap();
    machine.link(SYSTEM, "the-system-s-folder");
    for name in ["lib/libOpenCL.so", "lib/libOpenCL.so.1"] {
        fs::remove_file(machine.path(name)).unwrap();
        machine.write(name, &loader);
    }
    machine
}

fn program_works(machine: &Machine) -> bool {
    let program = build::client("tests/command/builds.c", &[]);
    machine.enter(Run::new(program)).output().status.success()
}

fn assert_note(diagnosis: &Diagnosis, parts: &[&str]) {
    diagnosis.assert_healthy();
    assert_has(&diagnosis.notes().concat(), parts);
}

#[test]
fn a_system_loader_that_does_as_well_as_clmux_is_not_mentioned() {
    let machine = on_ocl_icd();
    machine.install("a", "");
    assert!(program_works(&machine));
    let diagnosis = machine.doctor();
    assert_eq!([diagnosis.problems(), diagnosis.notes()].concat(), [""; 0]);
}

#[test]
fn a_cure_that_the_system_s_loader_won_t_obey_leaves_a_note() {
    let machine = on_ocl_icd();
    machine.install("bad", "does=crash at=load");
    machine.install("good", "");
    let fix = machine.clmux("doctor --fix").succeeds();
    assert_has(&fix.stdout, &["Done, and checked", "won't obey"]);
    assert!(!program_works(&machine));

    let parts = ["ocl-icd, which crashed", "last words of bad", "bad, which clmux leaves out"];
    assert_note(&machine.doctor(), &parts);
    assert_eq!(fix.stdout.matches("which clmux leaves out").count(), 1);
    // This one would open the system's loader while it runs.
    Diagnosis::of(machine.clmux("doctor").arg(unlinked())).assert_problem(&parts);
    let on_clmux = machine.clmux("doctor").env("LD_PRELOAD", build::simulating_loader());
    assert_eq!(Diagnosis::of(on_clmux).notes(), [""; 0]);
}

#[test]
fn a_system_loader_that_misses_devices_is_a_note() {
    let machine = on_ocl_icd();
    machine.install_as(format!("{USER}/mine.icd"), "mine", "");
    assert!(!program_works(&machine));
    assert_note(&machine.doctor(), &["System", "ocl-icd, which finds no device"]);
    machine.install("a", "");
    assert_note(&machine.doctor(), &["ocl-icd, which finds 1 device"]);
}

#[test]
fn a_program_whose_own_loader_finds_nothing_is_broken_until_it_runs_on_clmux() {
    let machine = Machine::new();
    let library = machine.install_as("unused.icd", "a", "");
    let program = linked_to(&machine.copy(ocl_icd(), "bundle/libOpenCL.so.1"));
    // ocl-icd stops at a file with a byte-order mark, which clmux reads.
    machine.write("vendors/a.icd", format!("\u{feff}{}\n", library.display()));
    let diagnosis = Diagnosis::of(machine.clmux("doctor").arg(&program));
    diagnosis.assert_problem(&["ocl-icd, which finds no device", "clmux run"]);
    Diagnosis::of(machine.clmux("run").arg(&machine.command).arg("doctor").arg(program))
        .assert_healthy();
}
