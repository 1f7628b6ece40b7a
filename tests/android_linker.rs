//! The Android build under Android's own linker, with isolated namespaces.
//!
//! It needs a `/system` folder of Android 9 with `bin/linker*` and `lib*`, so it is run by hand:
//!
//!     CLMUX_ANDROID_SYSTEM=/path/to/system CLMUX_ANDROID_TARGET=aarch64-linux-android \
//!         cargo test --test android_linker

extern crate OpenCL as clmux;

#[path = "android_linker/phone.rs"]
mod phone;
mod support;

use std::os::unix::net::UnixDatagram;
use std::process::Command;

use phone::{ANDROID, Phone};
use support::{Run, build};

const TERMUX: &str = "/data/bin/program";
const APP: &str = "/system/bin/app_process64";
const OLDER_ADRENO: &str = "kind=adreno -DEXPORTS=31 -DEXPORT_ENTRY -DQUALCOMM";

fn probe(phone: &Phone, program: &str, steps: &str) -> Run {
    phone.run("tests/c/probe.c", program).args(steps.split_whitespace())
}

fn plain_dlopen(phone: &Phone, library: &str) -> String {
    let run = phone.run("tests/android_linker/open.c", TERMUX).arg(library);
    run.succeeds().stdout
}

#[track_caller]
fn assert_says(text: &str, phrase: &str) {
    assert!(text.contains(phrase), "no {phrase:?} in:\n{text}");
}

#[test]
fn every_import_that_the_stubs_allow_is_in_api_24() {
    let stubs = include_str!("../ci/cross/bionic.txt");
    for line in stubs.lines().filter(|line| !line.starts_with('#')) {
        let (library, names) = line.split_once(' ').unwrap();
        let library = ANDROID.system.join(ANDROID.lib).join(library);
        let symbols = build::tool(Command::new("readelf").args(["-W", "--dyn-syms"]).arg(library));
        for name in names.split(' ') {
            // What came after API 24, Android N, has a later letter.
            let has = |version| symbols.contains(&format!(" {name}@@{version}\n"));
            assert!(has("LIBC") || has("LIBC_N"), "{name}");
        }
    }
}

/// Plain `dlopen` is refused, and yet every function reaches the driver.
fn reaches_through_sphal(file: &str, options: &str) {
    let phone = Phone::new();
    let path = phone.vendor_driver(file, &format!("name=vendor id=7 {options}"));
    assert_says(&plain_dlopen(&phone, &path), "is not accessible for the namespace");
    let lines = probe(&phone, TERMUX, "platforms verify:0 report").lines();
    assert_eq!(lines[..2], ["vendor", "128 intact"]);
    assert_says(&lines.join("\n"), &format!("{path} (built in): loaded"));
}

#[test]
fn an_icd_with_our_soname_loads() {
    reaches_through_sphal("libOpenCL.so", "");
}

#[test]
fn older_adreno_loads() {
    reaches_through_sphal("libOpenCL.so", OLDER_ADRENO);
}

#[test]
fn mali_in_a_chip_s_folder_loads() {
    reaches_through_sphal("egl/mt6895/libGLES_mali.so", "");
}

#[test]
fn the_vendor_s_driver_works_beside_termux_s() {
    let phone = Phone::new();
    phone.vendor_driver("libOpenCL.so", &format!("name=vendor id=7 gpus=1 {OLDER_ADRENO}"));
    phone.0.library("data/lib/libtermux.so", "name=termux id=8");
    phone.0.entry("data/etc/OpenCL/vendors/termux.icd", "/data/lib/libtermux.so");
    let lines = probe(&phone, TERMUX, "platforms verify:0 verify:1 qualcomm:0").lines();
    assert_eq!(lines, ["vendor termux", "128 intact", "128 intact", "7 7 7 7 7 7 7"]);
}

#[test]
fn a_short_table_ends_where_its_functions_do() {
    for end in ["unmapped", "data", "rodata"] {
        let phone = Phone::new();
        phone.vendor_driver("libOpenCL.so", &format!("id=7 version=1.1 length=123 end={end}"));
        let steps = "call:clCreateImage:0 call:clCreatePipe:0";
        assert_eq!(probe(&phone, TERMUX, steps).lines(), ["7", "-59"], "{end}");
    }
}

#[test]
fn a_missing_dependency_is_named() {
    let phone = Phone::new();
    phone.vendor_driver("libOpenCL.so", "");
    let needed = phone.0.path(format!("vendor/{}/libvendor_only.so", ANDROID.lib));
    std::fs::remove_file(needed).unwrap();
    assert_says(&probe(&phone, TERMUX, "report").succeeds().stdout, "needs libvendor_only.so");
}

#[test]
fn a_copy_of_us_is_no_driver() {
    let phone = Phone::new();
    phone.0.copy(build::loader(), format!("vendor/{}/libOpenCL.so", ANDROID.lib));
    phone.vendor_driver("libPVROCL.so", "name=vendor");
    let lines = probe(&phone, TERMUX, "platforms report").lines();
    assert_eq!(lines[0], "vendor");
    assert_says(&lines.join("\n"), "the library is an OpenCL loader");
}

#[test]
fn an_app_gets_a_library_that_it_declares() {
    let phone = Phone::new();
    phone.vendor_driver("libOpenCL.so", &format!("name=vendor id=7 {OLDER_ADRENO}"));
    phone.declare("libOpenCL.so");
    assert_eq!(probe(&phone, APP, "platforms verify:0").lines(), ["vendor", "128 intact"]);
}

/// What an app is told, which declares nothing, where this library is the public one.
fn refusal_to_an_app(public: &str) -> String {
    let phone = Phone::new();
    phone.vendor_driver("libOpenCL.so", "");
    phone.make_public(public);
    let output = probe(&phone, APP, "platforms report").succeeds().stdout;
    assert!(
        output.starts_with("-1001 with 0\n") && output.ends_with("loader: clmux\n"),
        "{output}"
    );
    output
}

#[test]
fn an_app_is_told_what_to_declare() {
    let fix = "<uses-native-library android:name=\"libOpenCL.so\"";
    assert_says(&refusal_to_an_app("libOpenCL.so"), fix);
}

#[test]
fn an_app_is_told_when_the_library_is_not_public() {
    assert_says(&refusal_to_an_app("libother.so"), "not public");
}

#[test]
fn an_app_s_log_goes_to_logcat() {
    let phone = Phone::new();
    let logd = UnixDatagram::bind(phone.0.prepare("dev/socket/logdw")).unwrap();
    logd.set_nonblocking(true).unwrap();
    probe(&phone, APP, "platforms").env("CLMUX_LOG", "warn").lines();
    let mut entry = [0; 4096];
    let mut log = String::new();
    while let Ok(length) = logd.recv(&mut entry) {
        log += &String::from_utf8_lossy(&entry[..length]);
    }
    assert_says(&log, "clmux\0clmux: no platform was found\0");
}
