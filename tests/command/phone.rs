//! What `doctor` advises on an Android phone, whose driver nobody can install or replace.

use std::path::PathBuf;

use crate::machine::{Diagnosis, Machine};

const TERMUX: &str = "home/.config/OpenCL/vendors/termux.icd";

/// With an Adreno GPU, and with the link that every phone has.
fn phone() -> Machine {
    let machine = Machine::simulating("android");
    machine.write("root/dev/kgsl-3d0", "");
    machine.link("../vendor", "root/system/vendor");
    machine
}

fn firmware_has(phone: &Machine, file: &str, options: &str) -> PathBuf {
    phone.mock("tests/command/computing_driver.c", format!("root/vendor/lib64/{file}"), options)
}

#[track_caller]
fn assert_only(findings: Vec<String>, phrases: &[&str]) {
    let [finding] = &findings[..] else { panic!("not one finding: {findings:#?}") };
    assert!(phrases.iter().all(|phrase| finding.contains(phrase)), "{finding}");
}

#[test]
fn a_phone_without_a_driver_is_sent_to_clvk() {
    let phone = phone();
    assert_only(phone.doctor().problems(), &["Adreno", "no OpenCL driver", "pkg install clvk"]);
    phone.install_as(TERMUX, "clvk", "gpus=1");
    let diagnosis = phone.doctor();
    assert_eq!([diagnosis.problems(), diagnosis.notes()].concat(), [""; 0]);
}

#[test]
fn a_broken_driver_is_reported_once_with_the_cause_that_says_most() {
    let phone = phone();
    firmware_has(&phone, "libOpenCL.so", "fault=none");
    phone.write("root/vendor/lib64/egl/libGLES_mali.so", "");
    let expected = ["android | the library is an empty file | only a system update", "also"];
    assert_only(phone.doctor().problems(), &expected);
    phone.install_as(TERMUX, "clvk", "gpus=1");
    assert_only(phone.doctor().notes(), &expected);
}

#[test]
fn a_driver_that_has_loaded_is_not_said_to_be_missing() {
    let phone = phone();
    firmware_has(&phone, "libOpenCL.so", "gpus=0 cpus=0");
    assert_only(phone.doctor().problems(), &["has loaded", "/dev/kgsl-3d0", "logcat"]);
}

#[test]
fn a_driver_that_crashes_is_not_to_be_reinstalled() {
    let phone = phone();
    firmware_has(&phone, "libOpenCL.so", "fault=crash when=load");
    assert_only(phone.doctor().problems(), &["only a system update", "clmux disable android"]);
}

#[test]
fn a_variable_that_hides_the_driver_is_named() {
    let phone = phone();
    firmware_has(&phone, "libOpenCL.so", "gpus=1");
    let doctor =
        || Diagnosis::of(phone.clmux("doctor").env("OCL_ICD_VENDORS", phone.path("vendors")));
    assert_only(doctor().problems(), &["android", "unset OCL_ICD_VENDORS"]);
    phone.install_as("vendors/pocl.icd", "pocl", "");
    assert_only(doctor().notes(), &["android", "unset OCL_ICD_VENDORS"]);
}
