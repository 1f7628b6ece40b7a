//! Mock drivers under the firmware's own linker and namespaces.

use std::os::unix::net::UnixDatagram;

use crate::firmware::FIRMWARE;
use crate::phone::{Phone, vendor_path};
use crate::support::{Run, build};
use crate::{DEFINED, NEEDED, PROBE, assert_says, symbols};

const OLDER_ADRENO: &str = "kind=adreno -DEXPORTS=31 -DEXPORT_ENTRY -Wl,-Bsymbolic";

fn probe(phone: &Phone, steps: &str) -> Run {
    phone.in_termux(PROBE).args(steps.split(' '))
}

/// Android gives a symbol the version of the release that added it, and API 24 is release N.
#[test]
fn every_import_that_must_resolve_is_in_api_24() {
    let folder = FIRMWARE.libc.parent().unwrap();
    let libraries = ["libc.so", "libdl.so", "libm.so"].map(|name| folder.join(name));
    let offered = libraries.map(|library| symbols(&library, DEFINED)).concat();
    for file in ["libOpenCL.so", "clmux"] {
        let mut imports = symbols(&FIRMWARE.release.join(file), NEEDED);
        assert!(imports.len() > 20, "{imports:?}");
        imports.retain(|import| {
            let name = import.split('@').next().unwrap();
            !["LIBC", "LIBC_N"].iter().any(|it| offered.contains(&format!("{name}@@{it}")))
        });
        assert_eq!(imports, [""; 0], "{file}");
    }
}

/// Plain `dlopen` is refused, and yet every function reaches the driver.
fn reaches_through_sphal(file: &str, options: &str) {
    let phone = Phone::without_vendor();
    let path = phone.vendor_driver(file, &format!("name=vendor id=7 {options}"));
    let refusal = phone.in_termux("tests/android_linker/open.c").arg(&path).succeeds().stdout;
    assert_says(&refusal, "is not accessible for the namespace");
    let lines = probe(&phone, "platforms verify:0 report").lines();
    assert_eq!(lines[..2], ["vendor", "128 intact"]);
    assert_says(&lines.join("\n"), &format!("{path} (built in): loaded"));
}

#[test]
fn an_icd_with_our_soname_loads() {
    reaches_through_sphal("libOpenCL.so", "");
}

#[test]
fn a_driver_that_is_no_icd_loads() {
    reaches_through_sphal("libOpenCL.so", OLDER_ADRENO);
}

#[test]
fn mali_in_a_chip_s_folder_loads() {
    reaches_through_sphal("egl/mt6895/libGLES_mali.so", "");
}

#[test]
fn a_driver_that_is_no_icd_works_beside_termux_s() {
    let phone = Phone::without_vendor();
    phone.vendor_driver("libOpenCL.so", &format!("name=vendor id=7 gpus=1 {OLDER_ADRENO}"));
    phone.termux_driver();
    let lines = probe(&phone, "platforms verify:0 verify:1").lines();
    assert_eq!(lines, ["vendor termux", "128 intact", "128 intact"]);
}

/// Only a 32-bit processor tells a 64-bit argument from a pointer.
#[test]
fn qualcomm_s_functions_pass_their_arguments_on() {
    let phone = Phone::without_vendor();
    let options = format!("gpus=1 {OLDER_ADRENO} -includeandroid_qualcomm.h");
    phone.vendor_driver("libOpenCL.so", &options);
    let lines = phone.in_termux("tests/c/android_qualcomm.c").arg("0").lines();
    assert!(lines.len() == 27 && lines.iter().all(|line| line.ends_with(" 5")), "{lines:?}");
}

#[test]
fn a_short_table_ends_where_its_functions_do() {
    for end in ["unmapped", "data", "rodata"] {
        let phone = Phone::without_vendor();
        phone.vendor_driver("libOpenCL.so", &format!("id=7 version=1.1 length=123 end={end}"));
        let steps = "call:clCreateImage:0 call:clCreatePipe:0";
        assert_eq!(probe(&phone, steps).lines(), ["7", "-59"], "{end}");
    }
}

#[test]
fn a_vendor_library_may_be_named_by_its_path_by_its_name_or_by_a_link() {
    let phone = Phone::without_vendor();
    let path = phone.vendor_driver("libprivate.so", "name=vendor");
    phone.files.link(&path, "data/link.so");
    for name in [&path, "libprivate.so", "/data/link.so"] {
        phone.register("mine", name);
        assert_eq!(probe(&phone, "platforms").lines(), ["vendor"], "{name}");
    }
}

#[test]
fn a_missing_dependency_is_named() {
    let phone = Phone::without_vendor();
    phone.vendor_driver("libOpenCL.so", "");
    std::fs::remove_file(phone.path(vendor_path("libvendor_only.so"))).unwrap();
    assert_says(&probe(&phone, "report").succeeds().stdout, "needs libvendor_only.so");
}

#[test]
fn a_copy_of_us_is_no_driver() {
    let phone = Phone::without_vendor();
    phone.files.copy(build::loader(), format!("vendor/{}/libOpenCL.so", FIRMWARE.lib));
    phone.vendor_driver("libPVROCL.so", "name=vendor");
    let lines = probe(&phone, "platforms report").lines();
    assert_eq!(lines[0], "vendor");
    assert_says(&lines.join("\n"), "is an OpenCL loader");
}

#[test]
fn an_app_is_told_when_the_library_is_not_public() {
    let phone = Phone::without_vendor();
    phone.vendor_driver("libOpenCL.so", "");
    phone.files.write("vendor/etc/public.libraries.txt", "libother.so\n");
    let run = phone.in_app(PROBE, &["libOpenCL.so"]).args(["platforms", "report"]);
    let output = run.succeeds().stdout;
    assert_says(&output, "-1001 with 0\n");
    assert_says(&output, "not public");
}

#[test]
fn an_app_s_log_goes_to_logcat() {
    let phone = Phone::without_vendor();
    let logd = UnixDatagram::bind(phone.files.prepare("dev/socket/logdw")).unwrap();
    logd.set_nonblocking(true).unwrap();
    phone.in_app(PROBE, &[]).arg("platforms").env("CLMUX_LOG", "warn").lines();
    let mut entry = [0; 4096];
    let mut log = String::new();
    while let Ok(length) = logd.recv(&mut entry) {
        log += &String::from_utf8_lossy(&entry[..length]);
    }
    assert_says(&log, "clmux\0clmux: no platform was found\0");
}
