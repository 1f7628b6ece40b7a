//! Drivers that aren't ICDs, alone and beside others.

use crate::support::functions::routed;
use crate::support::{Run, Sandbox, build};

/// As Apple's: OpenCL 1.2's exports, and integers for its platform and devices.
const OLD: &str = "kind=direct -DEXPORTS=12 -Wl,-Bsymbolic";

/// The direct driver has id 1 and comes first; the ICD, if any, has id 2.
fn with(icd: Option<&str>) -> Sandbox {
    let sandbox = Sandbox::new();
    sandbox.driver("direct", &format!("id=1 gpus=1 extension=clKnownAPPLE {OLD}"));
    if let Some(options) = icd {
        sandbox.driver("icd", &format!("id=2 {options}"));
    }
    sandbox
}

fn alone_and_beside(steps: &str, expected: &[&str]) {
    for icd in [None, Some(""), Some("kind=icd2")] {
        assert_eq!(with(icd).probe(steps).lines(), expected, "beside {icd:?}");
    }
}

cases! {
    integer_handles_work: alone_and_beside("default devices:0:0xffffffff", &["direct", "direct-gpu0 direct-cpu1"]);
    gl_sharing_needs_no_devices: alone_and_beside("context:shared context:none:0", &["1", "-30"]);
    lookup_falls_back_to_its_exports: alone_and_beside(
        "extension:clKnownAPPLE extension:clExportedAPPLE extension:clExportedAPPLE:0 found:close:0 found:clGoneAPPLE",
        &["1", "1", "1", "NULL", "NULL"],
    );
    queues_with_plain_properties_use_the_old_call:
        alone_and_beside("queue:0:0:0 queue:0:0x1093:3", &["1 with flags 0", "1 with flags 3"]);
    queues_on_the_device_are_unsupported: alone_and_beside("queue:0:0x1093:5 queue:0:0x1093:13", &["-35", "-35"]);
    queues_with_invalid_properties_are_refused:
        alone_and_beside("queue:0:0x1094:16 queue:0:0x1093:4 queue:0:0x1093:8 queue:0:0x7777:1", &["-30"; 4]);
    sub_devices_may_be_integers: alone_and_beside("divide:0:0x1027f01 divide:0:7 divide:0:heap", &["1", "1", "1"]);
    a_device_may_be_a_wide_integer_after_an_icd_s:
        assert_eq!(with(Some("")).probe("divide:1:heap divide:0:-2").lines(), ["2", "1"]);
    an_address_follows_whoever_reuses_it: assert_eq!(
        with(Some("")).probe("divide:0:heap divide:1:heap divide:0:heap divide:1:heap").lines(),
        ["1", "2", "1", "2"],
    );
}

#[test]
fn later_functions_are_refused() {
    let lines = with(Some("")).probe("each:0").lines();
    assert_eq!(lines.len(), routed().count());
    for (row, line) in routed().zip(lines) {
        let is_there =
            row.version <= "1.2" && !row.name.ends_with("EXT") && !row.name.contains("EGL");
        let status = match row.name {
            "clSVMAlloc" | "clSVMFree" => 0,
            "clCreateCommandQueueWithProperties" => 1,
            _ if is_there => 1,
            _ => -59,
        };
        assert_eq!(line, format!("{} {status}", row.name));
    }
}

#[test]
fn an_icd_in_a_program_with_a_low_heap_keeps_its_objects() {
    let sandbox = with(Some("tables=heap"));
    let run =
        sandbox.enter(Run::client(build::client("tests/c/probe.c", &["-no-pie", "-fno-pie"])));
    assert_eq!(
        run.args(["divide:1:heap", "call:clFinish:1", "call:clFinish:0"]).lines(),
        ["2", "2", "1"]
    );
}

#[test]
fn works_across_threads() {
    assert_eq!(with(Some("kind=icd2")).process("race").lines(), ["total: 128"]);
}

#[test]
fn a_second_one_is_skipped() {
    let sandbox = with(Some(OLD));
    assert_eq!(sandbox.platforms(), "direct");
    sandbox.assert_reported("icd", "only one driver that isn't an ICD");
}

#[test]
fn one_without_devices_does_not_come_first() {
    let sandbox = Sandbox::new();
    sandbox.driver("apple", &format!("fault=devices_error {OLD}"));
    sandbox.driver("pocl", "suffix=POCL");
    assert_eq!(sandbox.platforms(), "pocl apple");
}

#[test]
fn the_device_filter_covers_it() {
    let lines = with(Some(""))
        .probe("devices:0:0xffffffff from_type:none")
        .env("CLMUX_DEVICES", "1")
        .lines();
    assert_eq!(lines, ["direct-cpu1", "1"]);
}

/// A phone's own loader is no ICD, but the platforms that it lists are those of one.
#[test]
fn the_report_tells_each_platform_s_kind() {
    let sandbox = with(Some("kind=icd2"));
    sandbox.driver("behind", "adopted -DEXPORTS=31 -Wl,-Bsymbolic");
    let report = sandbox.report();
    for line in [
        "0: direct (direct, default)",
        "1: behind (ICD 1)",
        "2: icd (ICD 2)",
        "(OCL_ICD_VENDORS): 3 files",
    ] {
        assert!(report.contains(line), "no {line:?} in:\n{report}");
    }
}
