//! A stand-in for Apple's framework, alone and beside an ICD (an installable driver).

use crate::mac::{FRAMEWORK, Mac};

/// Runs `check` with Apple's platform alone, and then first of two.
fn alone_and_beside(mac: &Mac, check: impl Fn(&str)) {
    check("Apple");
    mac.driver("icd", "id=2");
    check("Apple icd");
}

const APPLE_FIRST: [(&str, &str); 1] = [("CLMUX_DRIVERS", "apple,icd")];

#[test]
fn every_call_reaches_its_own_driver() {
    let mac = Mac::with_mock_framework();
    alone_and_beside(&mac, |platforms| {
        let steps = "platforms call:clFinish:0 call:clRetainDevice:0 call:clCreatePipe:0";
        let lines = mac.probe(steps).envs(&APPLE_FIRST).lines();
        assert_eq!(lines, [platforms, "1", "1", "-59"]);
    });
    mac.register("icd", mac.mock("tests/c/mock_driver.c", "libplain.dylib", "id=2"));
    assert_eq!(mac.probe("verify:1").envs(&APPLE_FIRST).lines(), ["128 intact"]);
}

#[test]
fn the_example_computes() {
    let mac = Mac::with_working_framework();
    let example = mac.client("examples/vector_add.c", "env/bin/example");
    alone_and_beside(&mac, |_| {
        let lines = mac.start(&example).envs(&APPLE_FIRST).lines();
        assert_eq!(lines[1], "result: 1024 of 1024 sums are right");
    });
}

#[test]
fn what_mac_programs_rely_on_works() {
    let mac = Mac::with_working_framework();
    let client = mac.client("tests/c/apple_client.c", "env/bin/client");
    let source = include_str!("../c/apple_client.c").lines();
    let checks: Vec<_> =
        source.filter_map(|line| line.trim().strip_prefix("CHECK(")?.strip_suffix(");")).collect();
    assert!(checks.contains(&"gl_sharing"));
    alone_and_beside(&mac, |_| {
        for check in &checks {
            let printed = mac.start(&client).arg(check).envs(&APPLE_FIRST).succeeds().stdout;
            assert_eq!(printed, "loader: clmux\npassed\n", "{check}");
        }
    });
}

#[test]
fn a_driver_that_links_the_framework_leaves_apple_s_platform_alone() {
    let mac = Mac::with_mock_framework();
    // Its lookup function is the framework's, unless it has one of its own.
    for options in ["", "-DEXPORT_ENTRY -DNO_LOOKUP -DNO_INFO"] {
        mac.driver("icd", &format!("id=2 gpus=1 {options} {}", mac.path("framework").display()));
        assert_eq!(
            mac.probe("platforms call:clFinish:0 call:clFinish:1").lines(),
            ["icd Apple", "2", "1"]
        );
    }
}

#[test]
fn a_library_that_only_links_the_framework_does_not_take_its_place() {
    let mac = Mac::with_mock_framework();
    let link = mac.path("framework").display().to_string();
    mac.register(
        "other",
        mac.mock("tests/c/mock_layer.c", "libother.dylib", &format!("-DOLD {link}")),
    );
    assert_eq!(mac.platforms(), "Apple");
    assert_eq!(mac.probe("platforms").env("CLMUX_DRIVERS", "apple").lines(), ["Apple"]);
    assert_eq!(mac.probe("platforms").env("CLMUX_DRIVERS", "other").lines(), ["-1001 with 0"]);
}

#[test]
fn a_file_that_names_the_framework_adds_no_duplicate() {
    let mac = Mac::with_mock_framework();
    mac.register("mine", FRAMEWORK);
    assert_eq!(mac.platforms(), "Apple");
}
