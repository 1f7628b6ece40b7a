//! `list`, checked against what a program sees.

use serde_json::Value;

use crate::machine::{Machine, assert_has, items, text};
use crate::support::Run;

/// Each device's index and name, in order, with a dash before those that are hidden.
fn devices(list: Run) -> Vec<String> {
    let json: Value = serde_json::from_str(&list.succeeds().stdout).unwrap();
    let devices = items(&json["platforms"]).flat_map(|platform| items(&platform["devices"]));
    let mark = |device: &Value| if device["visible"] == true { "" } else { "-" };
    devices.map(|it| format!("{}{} {}", mark(it), it["index"], text(&it["name"]))).collect()
}

#[test]
fn platforms_come_in_a_program_s_order_with_their_files() {
    let machine = Machine::new();
    machine.driver("a", "");
    machine.driver("b", "gpus=1 kind=icd2 version=2.1");
    machine.driver("c", "cpus=0");
    assert_eq!(machine.platforms(), "b a c");
    let folder = machine.path("vendors").display().to_string();
    let expected = format!(
        "Platform 0: b (default)\n  OpenCL 2.1, from {folder}/b.icd\n  \
         Device 0  gpu  b-gpu0\n  Device 1  cpu  b-cpu1\n\n\
         Platform 1: a\n  OpenCL 3.0, from {folder}/a.icd\n  Device 2  cpu  a-cpu0\n\n\
         Platform 2: c\n  OpenCL 3.0, from {folder}/c.icd\n  no devices\n"
    );
    for arguments in ["list", ""] {
        let output = machine.clmux(arguments).succeeds();
        assert_eq!((output.stdout.as_str(), output.stderr.as_str()), (expected.as_str(), ""));
    }
}

#[test]
fn the_indices_are_those_that_clmux_devices_takes() {
    let machine = Machine::new();
    machine.driver("a", "cpus=2");
    machine.driver("b", "gpus=1 cpus=0 kind=direct -DEXPORTS=12");
    let all = devices(machine.clmux("--json"));
    assert_eq!(all, ["0 b-gpu0", "1 a-cpu0", "2 a-cpu1"]);
    for device in all {
        let (index, name) = device.split_once(' ').unwrap();
        assert_eq!(
            machine.probe("devices:0:4294967295").env("CLMUX_DEVICES", index).lines(),
            [name]
        );
    }
    let chosen = devices(machine.clmux("list --json").env("CLMUX_DEVICES", "2,0"));
    assert_eq!(chosen, ["2 a-cpu1", "-1 a-cpu0", "0 b-gpu0"]);
}

#[test]
fn a_crash_or_a_hang_is_survived_and_points_to_doctor() {
    for (fault, cause) in
        [("crash", "bad is left out: it crashed"), ("hang", "bad is left out: it hung")]
    {
        let machine = Machine::new();
        machine.driver("bad", &format!("fault={fault} when=list"));
        machine.driver("good", "");
        let output = machine.clmux("list --timeout 2").output();
        assert_eq!(output.status.code(), Some(1));
        assert_has(&output.stdout, &["good-cpu0"]);
        assert_has(&output.stderr, &[cause, "clmux doctor"]);
    }
}

#[test]
fn a_slow_driver_is_waited_for_and_started_once() {
    let machine = Machine::new();
    machine.driver("slow", "when=load sleep=2100 chatty");
    let output = machine.clmux("list").env("CLMUX_LOG", "warn").succeeds();
    assert_has(&output.stdout, &["slow-cpu0"]);
    assert_eq!(output.stderr.matches("slow: load").count(), 1);
}

#[test]
fn list_and_doctor_work_where_sigchld_is_ignored() {
    let machine = Machine::new();
    machine.install("a", "");
    for arguments in ["list", "doctor", "doctor sh"] {
        let env = machine.enter(Run::new("env")).arg("--ignore-signal=CHLD").arg(&machine.command);
        assert_has(&env.args(arguments.split(' ')).succeeds().stdout, &["a-cpu0"]);
    }
}

#[test]
fn a_broken_file_is_a_warning_and_no_device_is_a_failure() {
    let machine = Machine::new();
    machine.entry("vendors/old.icd", "libold.so");
    let output = machine.clmux("list").output();
    assert_eq!(output.status.code(), Some(1));
    assert_has(&output.stderr, &["no OpenCL device", "clmux doctor"]);
    machine.driver("good", "");
    assert_has(&machine.clmux("list").succeeds().stderr, &["old is left out", "clmux doctor"]);
}

#[test]
fn the_log_and_the_trace_reach_the_user() {
    let machine = Machine::new();
    machine.driver("a", "");
    let list = machine.clmux("list").env("CLMUX_LOG", "info").env("CLMUX_TRACE", "calls");
    assert_has(&list.succeeds().stderr, &["driver a from", "clGetDeviceIDs("]);
}
