//! `doctor PROGRAM`: which loader it binds, checked against what the program itself then says.

use std::path::{Path, PathBuf};

use crate::machine::{Diagnosis, Machine, assert_has, ocl_icd, port};
use crate::support::{Run, build};

/// `opens.c`, linked to a library and with that library's folder in its `DT_RPATH`.
pub fn linked_to(library: &Path) -> PathBuf {
    let (folder, file) = (library.parent().unwrap().display(), library.display());
    let flags = format!("-Wl,--no-as-needed,--disable-new-dtags,-rpath,{folder},{file}");
    build::compile("tests/command/opens.c", &[flags])
}

pub fn unlinked() -> PathBuf {
    build::compile("tests/command/opens.c", &[""; 0])
}

fn machine() -> Machine {
    let machine = Machine::new();
    machine.install("a", "");
    machine
}

#[test]
fn the_loader_named_is_the_one_that_answers() {
    let machine = machine();
    let bundled = linked_to(&machine.copy(ocl_icd(), "bundle/libOpenCL.so.1"));
    let plain = build::client("tests/command/opens.c", &[]);
    for (program, preload, loader, answer) in [
        (&plain, "".into(), "clmux", "clmux\n"),
        (&bundled, "".into(), "ocl-icd", "OpenCL ICD Loader\n"),
        (&bundled, build::loader(), "clmux", "clmux\n"),
    ] {
        let run = machine.enter(Run::new(program)).env("LD_PRELOAD", &preload);
        assert_eq!(run.succeeds().stdout, answer);
        let diagnosis =
            Diagnosis::of(machine.clmux("doctor").arg(program).env("LD_PRELOAD", preload));
        diagnosis.assert_healthy();
        assert_eq!(diagnosis.0["program"]["loader"], loader);
        assert_eq!(diagnosis.0["program"]["linked"], true);
        assert_eq!(diagnosis.notes().concat().contains("clmux run"), loader != "clmux");
    }
}

#[test]
fn a_program_that_links_no_loader_is_told_what_dlopen_gives_and_is_not_run() {
    let machine = machine();
    let script = machine.write("script", "#!/bin/sh\ntouch ran\n");
    for program in [unlinked(), script] {
        let diagnosis = Diagnosis::of(machine.clmux("doctor").arg(program));
        assert_eq!(diagnosis.0["program"]["linked"], false);
        assert_eq!(diagnosis.0["program"]["loader"], "clmux");
    }
    assert!(!machine.path("ran").exists());
}

#[test]
fn a_program_that_can_t_start_is_a_problem() {
    let machine = machine();
    let gone = build::shared("tests/c/mock_layer.c", &["-DOLD", "-Wl,-soname,libgone.so.7"]);
    let diagnosis = Diagnosis::of(machine.clmux("doctor").arg(linked_to(&gone)));
    diagnosis.assert_problem(&["can't start: libgone.so.7"]);
}

#[test]
fn the_program_s_own_prefix_is_searched() {
    let machine = Machine::simulating("linux");
    machine.install_as("app/etc/OpenCL/vendors/own.icd", "own", "");
    machine.copy(unlinked(), "app/bin/tool");
    assert_eq!(machine.doctor().kernels(), [""; 0]);
    let doctor = machine.clmux("doctor tool").env("PATH", machine.path("app/bin"));
    assert_eq!(Diagnosis::of(doctor).kernels(), ["own-cpu0 passed"]);
}

#[test]
fn a_program_that_can_t_be_examined_is_trouble_and_no_diagnosis() {
    let machine = machine();
    port(&machine.copy(unlinked(), "foreign"));
    machine.write("half-copied", &std::fs::read(unlinked()).unwrap()[..2000]);
    for (program, error) in [
        ("nowhere", "no program nowhere"),
        ("foreign", "another architecture"),
        ("half-copied", "can't read"),
    ] {
        let output = machine.clmux("doctor").arg(program).output();
        assert_eq!((output.status.code(), output.stdout.as_str()), (Some(2), ""));
        assert_has(&output.stderr, &[error]);
    }
}
