//! `doctor` on drivers that are missing, wrong, passed over or fine.

use std::fs;

use crate::machine::{
    Diagnosis, Machine, SYSTEM, USER, after, assert_has, items, ocl_icd, port, real_drivers, text,
};
use crate::support::build;

/// The diagnosis of a driver named `bad`, beside one that must still be found to work.
fn beside_a_good_driver(break_it: impl FnOnce(&Machine), verdict: &str, parts: &[&str]) {
    let machine = Machine::new();
    machine.install("good", "");
    break_it(&machine);
    let diagnosis = machine.doctor();
    assert_eq!(diagnosis.verdict("bad"), verdict);
    diagnosis.assert_problem(&[&["Driver bad", "vendors/bad.icd"], parts].concat());
    assert_eq!(diagnosis.kernels(), ["good-cpu0 passed"]);
}

#[test]
fn a_missing_library() {
    let remove = |machine: &Machine| fs::remove_file(machine.install("bad", "")).unwrap();
    beside_a_good_driver(
        remove,
        "missing_library",
        &["not found", "install the library", "libbad.so"],
    );
}

#[test]
fn a_missing_dependency_is_named() {
    let gone = build::shared("tests/c/mock_layer.c", &["-DOLD", "-Wl,-soname,libgone.so.7"]);
    let options = format!("-Wl,--no-as-needed,{}", gone.display());
    let install = |machine: &Machine| drop(machine.install("bad", &options));
    beside_a_good_driver(install, "missing_dependency", &["package that provides libgone.so.7"]);
}

#[test]
fn the_wrong_architecture() {
    let install = |machine: &Machine| port(&machine.install("bad", ""));
    beside_a_good_driver(install, "wrong_architecture", &[std::env::consts::ARCH]);
}

#[test]
fn a_library_that_is_no_driver() {
    for (library, cause) in [("libm.so.6".into(), "not an OpenCL driver"), (ocl_icd(), "loader")] {
        let name = |machine: &Machine| drop(machine.entry("vendors/bad.icd", &library));
        beside_a_good_driver(name, "not_a_driver", &[cause]);
    }
}

#[test]
fn a_driver_may_say_that_it_has_no_hardware_with_any_error() {
    for fault in ["fault=error", "fault=devices_error"] {
        let machine = Machine::simulating("linux");
        machine.install("idle", fault);
        machine.doctor().assert_problem(&["Driver idle", "CL_OUT_OF_HOST_MEMORY"]);
        machine.install("good", "");
        let diagnosis = machine.doctor();
        diagnosis.assert_healthy();
        assert_eq!(diagnosis.verdict("idle"), "no_devices");
    }
}

#[test]
fn no_devices_is_a_problem_only_where_nothing_else_works() {
    let machine = Machine::simulating("linux");
    machine.install("idle", "cpus=0");
    machine.doctor().assert_problem(&["Driver idle", "finds no device"]);
    machine.install("good", "");
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_eq!(diagnosis.verdict("idle"), "no_devices");
}

#[test]
fn no_driver_at_all_gets_each_system_s_advice() {
    for (system, advice) in
        [("linux", "pocl-opencl-icd"), ("android", "pkg install"), ("macos", "brew")]
    {
        let machine = Machine::simulating(system);
        machine.distribution("ID=debian");
        machine.doctor().assert_problem(&["none is installed", advice]);
        assert!(machine.clmux("doctor").output().stdout.lines().count() < 24);
    }
}

#[test]
fn a_phone_s_driver_is_opened_in_the_first_place_that_has_it() {
    let machine = Machine::simulating("android");
    let first = machine.install_as("unused.icd", "adreno", "gpus=1 cpus=0");
    machine.copy(first, "root/vendor/lib64/libOpenCL.so");
    machine.library("root/vendor/lib64/egl/libGLES_mali.so", "fault=crash when=load");
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_eq!(diagnosis.kernels(), ["adreno-gpu0 passed"]);
    assert_eq!(machine.clmux("doctor").succeeds().stdout.matches("\n  android").count(), 1);
}

#[test]
fn a_phone_is_healthy_once_any_place_has_its_driver() {
    let machine = Machine::simulating("android");
    machine.write("root/vendor/lib64/libOpenCL.so", "");
    machine.doctor().assert_problem(&["android", "empty file"]);
    let mali = machine.install_as("unused.icd", "mali", "gpus=1 cpus=0");
    machine.copy(mali, "root/vendor/lib64/egl/libGLES_mali.so");
    machine.doctor().assert_healthy();
    assert_has(&machine.clmux("doctor").succeeds().stdout, &["passed over", "empty file"]);
}

#[test]
fn a_hidden_file_is_never_opened_unless_the_first_fails_to() {
    let machine = Machine::simulating("linux");
    let first = machine.install_as(format!("{USER}/x.icd"), "first", "");
    machine.install_as(format!("{SYSTEM}/x.icd"), "second", "marks=opened");
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_eq!(diagnosis.verdict("x"), "ok hidden");
    assert!(!machine.path("opened").exists());

    fs::remove_file(first).unwrap();
    assert_eq!(machine.doctor().verdict("x"), "missing_library ok");
    assert!(machine.path("opened").exists());
}

#[test]
fn a_duplicate_is_named_and_counts_once() {
    let machine = Machine::new();
    machine.entry("vendors/b.icd", machine.install("a", ""));
    let diagnosis = machine.doctor();
    assert_eq!(diagnosis.verdict("b"), "duplicate");
    assert_eq!(diagnosis.kernels(), ["a-cpu0 passed"]);
    assert_has(&machine.clmux("doctor").succeeds().stdout, &["a duplicate of"]);
}

#[test]
fn the_variable_that_excludes_a_driver_is_named() {
    let machine = Machine::simulating("linux");
    machine.install("a", "");
    let with = |name, value| Diagnosis::of(machine.clmux("doctor").env(name, value));
    for (name, value) in
        [("CLMUX_DRIVERS", "!a"), ("OCL_ICD_VENDORS", "vendors"), ("OPENCL_VENDOR_PATH", "vendors")]
    {
        let diagnosis = with(name, value);
        assert_eq!(diagnosis.verdict("a"), "excluded");
        diagnosis.assert_problem(&["Driver a", &format!("unset {name}")]);
    }
    with("CLMUX_DEVICES", "gpu").assert_problem(&["CLMUX_DEVICES=gpu matches no device"]);
    machine.install("b", "");
    with("CLMUX_DRIVERS", "!a").assert_healthy();
    assert_eq!(with("CLMUX_DEVICES", "1").kernels(), ["b-cpu0 passed", "a-cpu0 -"]);
}

#[test]
fn the_twin_of_a_working_driver_for_another_architecture_is_no_fault() {
    let machine = Machine::new();
    port(&machine.install("acme32", ""));
    machine.entry("vendors/bare.icd", "libacme-i386.so");
    assert_eq!(machine.doctor().problems().len(), 2);
    machine.install("acme64", "");
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_eq!(["acme32", "bare"].map(|name| diagnosis.verdict(name)), ["twin", "twin"]);
    assert_eq!(machine.clmux("list").succeeds().stderr, "");
}

#[test]
fn an_empty_platform_is_a_note_whose_command_removes_it() {
    let machine = Machine::new();
    machine.install("good", "");
    machine.install("idle", "cpus=0");
    let diagnosis = machine.doctor();
    diagnosis.assert_healthy();
    assert_has(&diagnosis.notes()[0], &["Driver idle", "CL_DEVICE_NOT_FOUND"]);
    let command = text(&diagnosis.0["notes"][0]["command"]);
    assert_eq!(after(command, machine.probe("platforms")).lines(), ["good"]);
}

#[test]
fn the_json_has_what_a_bug_report_needs() {
    let machine = Machine::simulating("linux");
    machine.distribution("ID=arch PRETTY_NAME='Arch'");
    machine.install("a", "");
    let doctor = machine.clmux("doctor").envs(&[("POCL_DEVICES", "\"x"), ("SECRET", "x")]);
    let json = Diagnosis::of(doctor).0;
    assert_eq!(json["version"], env!("CARGO_PKG_VERSION"));
    assert_eq!(json["host"]["distribution"], "Arch");
    assert!(json["drivers"][0]["version"].is_string());
    assert_eq!(json["variables"]["POCL_DEVICES"], "\"x");
    assert!(json["variables"]["SECRET"].is_null() && json["variables"]["HOME"].is_null());
}

#[test]
fn a_setting_that_is_ignored_is_a_note() {
    let machine = Machine::new();
    machine.install("a", "");
    let diagnosis = Diagnosis::of(machine.clmux("doctor").env("OCL_ICD_DEFAULT_PLATFORM", "5"));
    diagnosis.assert_healthy();
    assert_has(&diagnosis.notes().concat(), &["OCL_ICD_DEFAULT_PLATFORM=5 is ignored"]);
}

#[test]
fn every_place_is_listed_with_what_it_held() {
    let machine = Machine::simulating("linux");
    machine.install("a", "");
    let diagnosis = machine.doctor();
    let result = |folder: &str| {
        let path = machine.path(folder);
        let place = items(&diagnosis.0["places"]).find(|it| it["path"] == path.to_str().unwrap());
        place.unwrap()["result"].clone()
    };
    assert_eq!(
        [SYSTEM, USER, "root/etc/OpenCL/layers"].map(result),
        ["1 file", "absent", "absent"]
    );
    assert!(diagnosis.0["drivers"][0]["load_ms"].is_number());
}

#[test]
fn a_broken_machine_leads_with_what_to_do() {
    let machine = Machine::new();
    machine.install("good", "");
    machine.entry("vendors/old.icd", "libold.so");
    let expected = "OpenCL has 1 problem, and 1 usable device.\n\n\
                    Driver old: the library was not found\n  Fix: install the library";
    let page = machine.clmux("doctor").output().stdout;
    assert!(page.starts_with(expected), "{page}");
}

#[test]
fn pocl_beside_an_idle_mesa_is_healthy_and_fits_a_screen() {
    let machine = Machine::new();
    let diagnosis = Diagnosis::of(machine.clmux_on(real_drivers(), "doctor"));
    diagnosis.assert_healthy();
    assert_eq!(["pocl", "rusticl"].map(|name| diagnosis.verdict(name)), ["ok", "no_devices"]);
    assert!(diagnosis.kernels()[0].ends_with(" passed"));
    let page = machine.clmux_on("", "doctor").succeeds().stdout;
    assert!(page.starts_with("OpenCL works") && page.lines().count() < 28, "{page}");
}
