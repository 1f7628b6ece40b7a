//! The `clmux` command, as Termux runs it.

use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use serde_json::Value;

use crate::firmware::FIRMWARE;
use crate::phone::{PREFIX, Phone, vendor_path};
use crate::support::Run;
use crate::{PROBE, assert_says};

fn clmux(phone: &Phone) -> Run {
    phone.run(&format!("{PREFIX}/bin/clmux"))
}

/// From Android 10, some builds of Termux may not execute their files, and start them this way.
fn clmux_through_linker(phone: &Phone) -> Run {
    let command = phone.path(format!("{PREFIX}/bin/clmux"));
    fs::set_permissions(command, Permissions::from_mode(0o644)).unwrap();
    phone.run(&format!("/system/bin/{}", FIRMWARE.linker)).arg(format!("{PREFIX}/bin/clmux"))
}

fn diagnosis(doctor: Run) -> Value {
    let output = doctor.arg("--json").output();
    serde_json::from_str(&output.stdout).unwrap_or_else(|_| panic!("{}", output.stderr))
}

/// The doctor's only problem, which must have a fix that a phone's user can follow.
fn problem(doctor: Run) -> String {
    let problems = &diagnosis(doctor)["problems"];
    assert_eq!(problems.as_array().unwrap().len(), 1, "{problems:#}");
    let problem = problems[0].to_string();
    for desktop_advice in ["the package", "reinstall", "kernel driver", "administrator", "sudo"] {
        assert!(!problem.contains(desktop_advice), "{problem}");
    }
    problem
}

#[test]
fn list_shows_the_gpu() {
    let phone = Phone::new();
    for run in [clmux, clmux_through_linker] {
        let list = run(&phone).arg("list").succeeds().stdout;
        assert_says(&list, &format!("{} (built in)", vendor_path("libOpenCL.so")));
        assert_says(&list, " gpu ");
    }
}

#[test]
fn doctor_runs_its_kernel_on_a_working_driver() {
    let phone = Phone::without_vendor();
    phone.files.mock(
        "tests/command/computing_driver.c",
        phone.path(vendor_path("libOpenCL.so")),
        "",
    );
    for run in [clmux, clmux_through_linker] {
        let diagnosis = diagnosis(run(&phone).arg("doctor"));
        assert_eq!(diagnosis["healthy"], true, "{diagnosis:#}");
    }
}

/// The dumps lack Mali's and PowerVR's driver, and Adreno's gets no device file here.
#[test]
fn doctor_gives_a_phone_s_advice_when_the_driver_finds_no_gpu() {
    let problem = problem(clmux(&Phone::without_gpu()).arg("doctor"));
    assert_says(&problem, "logcat");
}

#[test]
fn doctor_names_a_device_file_that_is_forbidden() {
    let phone = Phone::without_gpu();
    let file = if phone.is_adreno() { "/dev/kgsl-3d0" } else { "/dev/mali0" };
    fs::set_permissions(phone.files.write(phone.path(file), ""), Permissions::from_mode(0o0))
        .unwrap();
    assert_says(&problem(clmux(&phone).arg("doctor")), &format!("no permission to use {file}"));
}

#[test]
fn doctor_names_a_variable_that_hides_the_driver() {
    let phone = Phone::new();
    let run = clmux(&phone).arg("doctor");
    assert_says(
        &problem(run.env("OCL_ICD_VENDORS", format!("{PREFIX}/tmp"))),
        "unset OCL_ICD_VENDORS",
    );
}

#[test]
fn doctor_says_which_loader_a_program_gets() {
    let phone = Phone::without_vendor();
    let (program, library) = (phone.install(PROBE), format!("{PREFIX}/lib/libOpenCL.so"));
    for run in [clmux, clmux_through_linker] {
        let found = &diagnosis(run(&phone).args(["doctor", &program]))["program"];
        assert_eq!([&found["loader"], &found["library"]], ["clmux", &library], "{found:#}");
        assert_eq!(found["linked"], true);
    }
    fs::remove_file(phone.path(library)).unwrap();
    let found = &diagnosis(clmux_through_linker(&phone).args(["doctor", &program]))["program"];
    assert_says(&found["error"].to_string(), "libOpenCL.so");
}

#[test]
fn run_puts_a_program_without_a_loader_on_clmux() {
    let phone = Phone::without_vendor();
    phone.vendor_driver("libOpenCL.so", "name=vendor");
    phone.files.copy(crate::support::build::client(PROBE, &[]), "data/program");
    assert_says(&phone.run("/data/program").output().stderr, "\"libOpenCL.so\" not found");
    let arguments = ["run", "/data/program", "platforms"];
    assert_eq!(clmux(&phone).args(arguments).lines(), ["vendor"]);
    assert_eq!(clmux_through_linker(&phone).args(arguments).lines(), ["vendor"]);
}
