//! `doctor PROGRAM` on programs that bring libraries, drivers or a loader of their own.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;
use std::path::{Path, PathBuf};

use crate::binding::{linked_to, unlinked};
use crate::machine::{
    Diagnosis, Machine, after, assert_cured, assert_has, items, real_drivers, text,
};
use crate::support::{Run, build};

pub fn script(machine: &Machine, name: &str, text: &str) -> PathBuf {
    let file = machine.write(name, text);
    fs::set_permissions(&file, Permissions::from_mode(0o755)).unwrap();
    file
}

/// A virtual environment with pyopencl's wheel and PoCL's.
fn pip_s_pocl() -> PathBuf {
    build::provide(&["wheels", "pip-pocl", "pyopencl", "pocl-binary-distribution"])
}

#[test]
fn an_old_libstdcxx_that_the_program_brings_in_any_way() {
    let old =
        build::provide(&["conda", "old-libstdcxx", "--no-deps", "libstdcxx-ng=9.5"]).join("lib");
    let machine = Machine::new();
    let pocl = format!("{}/pocl.icd", real_drivers());
    let parts = ["Driver pocl", "libstdc++.so.6", "export LD_PRELOAD="];
    let in_run_path = format!("-Wl,--disable-new-dtags,-rpath,{}", old.display());
    let linked = format!("-Wl,--enable-new-dtags,-rpath,{0},{0}/libstdc++.so.6", old.display());
    for flag in [&in_run_path, &linked] {
        let program = build::client("tests/c/probe.c", &["-Wl,--no-as-needed", flag]);
        let run = || machine.program(&program).env("OCL_ICD_VENDORS", &pocl).arg("platforms");
        assert!(!run().succeeds().stdout.contains("Portable"));
        let diagnosis = Diagnosis::of(machine.clmux_on(&pocl, "doctor").arg(&program));
        diagnosis.assert_problem(&parts);
        let cured = after(text(&diagnosis.0["problems"][0]["command"]), run());
        assert_eq!(cured.lines(), ["Portable Computing Language"]);
    }
    let with_it_on_the_path = || machine.clmux_on(&pocl, "doctor").env("LD_LIBRARY_PATH", &old);
    assert_cured(with_it_on_the_path, &parts);
    let log = with_it_on_the_path().env("CLMUX_LOG", "warn").output().stderr;
    assert_has(&log, &["is too old", "LD_PRELOAD"]);
}

#[test]
fn a_library_that_clashes_with_a_driver_is_named_and_the_program_is_not_run() {
    for at in ["load", "build"] {
        let machine = Machine::new();
        machine.install("a", &format!("does=crash at={at} beside=llvm"));
        machine.install("b", "");
        let llvm = machine.put("my app/libLLVM-9.so", "name=llvm");
        let program = linked_to(&llvm);
        machine.doctor().assert_healthy();
        let diagnosis = Diagnosis::of(machine.clmux("doctor").arg(&program));
        diagnosis.assert_problem(&["my app/libLLVM-9.so, which the program brings", "'!a'"]);
        let workaround = text(&diagnosis.0["problems"][0]["workaround"]);
        Diagnosis::of(after(workaround, machine.clmux("doctor").arg(&program))).assert_healthy();
    }
}

#[test]
fn libraries_that_die_without_their_program_are_left_out() {
    let machine = Machine::new();
    machine.install("a", "");
    let program = linked_to(&machine.put("libneedy.so", "does=crash at=load"));
    let diagnosis = Diagnosis::of(machine.clmux("doctor").arg(program));
    diagnosis.assert_healthy();
    assert_has(&diagnosis.notes().concat(), &["checked without them", "clmux doctor --run"]);
}

#[test]
fn a_program_that_opens_only_the_development_name() {
    let machine = Machine::simulating("linux");
    machine.install("a", "");
    fs::remove_file(machine.path("lib/libOpenCL.so")).unwrap();
    let program = build::compile("tests/command/opens_by_short_name.c", &[""; 0]);
    assert_cured(|| machine.clmux("doctor").arg(&program), &["only libOpenCL.so.1 exists"]);
}

#[test]
fn pip_s_pocl_is_found_through_an_interpreter_a_script_and_an_active_environment() {
    let (prefix, machine) = (pip_s_pocl(), Machine::simulating("linux"));
    let python = prefix.join("bin/python");
    let path = format!("{}/bin:/usr/bin:/bin", prefix.display());
    let doctor = || machine.program(&machine.command).arg("doctor");
    let with_shebang = script(&machine, "tool", "#!/usr/bin/env -S python -u\n");
    for run in [
        doctor().arg(&python),
        doctor().arg(with_shebang).env("PATH", &path),
        doctor().env("VIRTUAL_ENV", &prefix),
    ] {
        let json = Diagnosis::of(run).0;
        assert_eq!(json["platforms"][0]["name"], "Portable Computing Language");
        assert!(Path::new(text(&json["program"]["path"])).parent().unwrap().ends_with("pyopencl"));
    }
    Diagnosis::of(doctor()).assert_problem(&["none is installed"]);
}

#[test]
fn pip_s_pocl_alone_is_enough_for_pyopencl_and_so_for_doctor_and_list() {
    let (prefix, machine) = (pip_s_pocl(), Machine::new());
    let script = Path::new(build::ROOT).join("tests/command/on_pyopencl.py");
    let python = machine.program(prefix.join("bin/python")).arg(script);
    assert_eq!(python.succeeds().stdout, "Portable Computing Language 42\n");
    let clmux = |action| machine.program(&machine.command).arg(action).env("VIRTUAL_ENV", &prefix);
    let diagnosis = Diagnosis::of(clmux("doctor"));
    diagnosis.assert_healthy();
    assert_has(&diagnosis.notes().concat(), &["ocl-icd, which finds 1 device"]);
    assert_has(&clmux("list").succeeds().stdout, &["pyopencl/.libs/pocl.icd"]);
}

#[test]
fn an_active_environment_s_driver_can_be_switched_off_as_doctor_advises() {
    let machine = Machine::simulating("linux");
    machine.install("good", "");
    machine.install_as("env/etc/OpenCL/vendors/bad.icd", "bad", "does=crash at=load");
    let clmux = |arguments| machine.clmux(arguments).env("CONDA_PREFIX", machine.path("env"));
    Diagnosis::of(clmux("doctor")).assert_problem(&["clmux disable bad"]);
    clmux("disable bad").succeeds();
    Diagnosis::of(clmux("doctor")).assert_healthy();
}

#[test]
fn an_active_environment_s_drivers_count_even_with_conda_s_placeholder() {
    let machine = Machine::simulating("linux");
    machine.put("env/lib/libintelocl.so", "name=intel");
    machine.entry(
        "env/etc/OpenCL/vendors/intel.icd",
        "/opt/anaconda1anaconda2anaconda3/lib/libintelocl.so",
    );
    for variable in ["VIRTUAL_ENV", "CONDA_PREFIX"] {
        let diagnosis = Diagnosis::of(machine.clmux("doctor").env(variable, machine.path("env")));
        assert_eq!(diagnosis.kernels(), ["intel-cpu0 passed"]);
        assert_eq!(diagnosis.0["environment"], machine.path("env").to_str().unwrap());
    }
}

#[test]
fn a_shell_script_and_a_snap_are_said_to_hide_their_program() {
    let machine = Machine::new();
    machine.install("a", "");
    let notes = |run: Run| Diagnosis::of(run).notes().concat();
    let launcher = script(&machine, "start", "#!/bin/sh\n");
    assert_has(&notes(machine.clmux("doctor").arg(launcher)), &["sh script", "doctor --run"]);
    let snap = machine.link(unlinked(), "snap/bin/app");
    assert_has(&notes(machine.clmux("doctor").arg(snap)), &["it is a snap"]);
}

#[test]
fn the_command_advised_for_a_script_starts_it() {
    let machine = Machine::new();
    machine.install("a", "");
    script(&machine, "runnable", "#!/bin/sh\necho started\n");
    machine.write("plain", "#!/bin/sh\necho started\n");
    machine.write("app.py", "");
    script(&machine, "shims/python3", "#!/bin/sh\necho started\n");
    let path = [&machine.path("shims"), machine.command.parent().unwrap(), "/bin".as_ref()];
    let path = std::env::join_paths(path).unwrap();
    for name in ["runnable", "plain", "app.py"] {
        let diagnosis = Diagnosis::of(machine.clmux("doctor").arg(name).env("PATH", &path));
        let mut commands = items(&diagnosis.0["notes"]).map(|note| text(&note["command"]));
        let command = commands.find(|command| command.contains("--run")).unwrap();
        let shell = machine.enter(Run::new("true")).env("PATH", &path);
        assert!(after(command, shell).succeeds().stdout.starts_with("started\n"));
    }
}
