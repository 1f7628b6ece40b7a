//! The firmware's own OpenCL libraries, behind our library.

use std::sync::LazyLock;

use crate::firmware::FIRMWARE;
use crate::phone::{Phone, vendor_path};
use crate::support::build;
use crate::{DEFINED, PROBE, assert_says, symbols};

const DESCRIBE: &str = "tests/android_linker/describe.c";
/// What `docs/android.md` tells an app to declare.
const DECLARED: [&str; 3] = ["libOpenCL.so", "libOpenCL-pixel.so", "libOpenCL-car.so"];

/// What a program gets from the vendor's library with no clmux between.
static EXPECTED: LazyLock<Vec<String>> = LazyLock::new(|| {
    let output =
        Phone::new().in_termux(DESCRIBE).arg(vendor_path("libOpenCL.so")).succeeds().stdout;
    println!("{output}");
    let answers = output.strip_suffix("loader: the vendor's\n").unwrap();
    answers.lines().map(String::from).collect()
});

#[test]
fn termux_gets_the_vendor_s_answers() {
    assert_eq!(Phone::new().in_termux(DESCRIBE).lines(), *EXPECTED);
}

#[test]
fn an_app_gets_the_vendor_s_answers() {
    assert_eq!(Phone::new().in_app(DESCRIBE, &DECLARED).lines(), *EXPECTED);
}

#[test]
fn the_answers_are_the_same_beside_a_termux_driver() {
    let phone = Phone::new();
    phone.termux_driver();
    assert_eq!(phone.in_termux(DESCRIBE).lines(), *EXPECTED);
    assert_eq!(phone.in_termux(PROBE).arg("verify:1").lines(), ["128 intact"]);
}

#[test]
fn the_user_may_name_the_vendor_s_library() {
    let (phone, library) = (Phone::new(), vendor_path("libOpenCL.so"));
    assert_eq!(phone.in_termux(DESCRIBE).env("OCL_ICD_VENDORS", &library).lines(), *EXPECTED);
    // A vendor's own loader reads this variable too, and would hang on loading itself.
    let run = phone.in_termux(PROBE).arg("ids:8").env("OCL_ICD_FILENAMES", &library);
    assert_eq!(run.lines(), ["1, wrote 1"]);
    phone.register("mine", &library);
    assert_eq!(phone.in_termux(DESCRIBE).env("CLMUX_DRIVERS", "mine").lines(), *EXPECTED);
    // The built-in driver is the same library, and adds no second platform.
    assert_eq!(phone.in_termux(PROBE).arg("ids:8").lines(), ["1, wrote 1"]);
}

#[test]
fn the_answers_are_the_same_when_traced() {
    let phone = Phone::new();
    let output = phone.in_termux(DESCRIBE).env("CLMUX_TRACE", "1").succeeds();
    assert_eq!(output.stdout, format!("{}\nloader: clmux\n", EXPECTED.join("\n")));
    assert_says(&output.stderr, "clGetDeviceInfo(");
}

#[test]
fn an_app_that_declares_nothing_is_told_what_to_declare() {
    let phone = Phone::new();
    let output = phone.in_app(PROBE, &[]).args(["platforms", "report"]).succeeds().stdout;
    assert_says(&output, "-1001 with 0\n");
    let public = phone.public_libraries();
    let name = public.iter().find(|name| DECLARED.contains(&name.as_str())).unwrap();
    assert_says(&output, &format!("<uses-native-library android:name=\"{name}\""));
}

/// Adreno's table has a function of Qualcomm's where that of OpenCL 3.1 belongs.
#[test]
fn the_opencl_3_1_call_is_refused_unless_the_driver_has_it() {
    let phone = Phone::new();
    let expected = if phone.is_adreno() { "-59" } else { "0" };
    assert_eq!(phone.in_termux("tests/android_linker/newest_call.c").lines(), [expected; 2]);
}

#[test]
fn a_program_that_links_the_vendor_s_library_finds_its_functions_in_ours() {
    let vendor = FIRMWARE.vendor.join(FIRMWARE.lib).join("libOpenCL.so");
    let ours = symbols(&build::loader(), DEFINED);
    let is_for_programs = |name: &String| {
        name.starts_with("cl") && !["_disp", "clIcd", "OCLICD"].iter().any(|it| name.contains(it))
    };
    let mut missing = symbols(&vendor, DEFINED);
    missing.retain(|name| is_for_programs(name) && !ours.contains(name));
    assert_eq!(missing, [""; 0]);
}
