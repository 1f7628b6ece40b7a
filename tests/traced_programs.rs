//! Real programs give the same results with the whole trace on, and the trace counts the launches
//! that PoCL's own log has.

extern crate OpenCL as clmux;

mod support;

use std::fs;
use std::path::Path;

use serde_json::Value;
use support::{Sandbox, build};

/// Lines that contain one of `varying` are measurements, and may differ between runs.
fn agrees(packages: &[&str], command: &[&str], kernel: &str, varying: &[&str]) {
    build::provide(&[&["packages", "pocl-opencl-icd"], packages].concat());
    let sandbox = Sandbox::new();
    sandbox.copy("/etc/OpenCL/vendors/pocl.icd", "vendors/pocl.icd");
    let clmux = |action: &str| {
        let run = sandbox.program(build::release().join("clmux")).args(action.split(' '));
        run.args(command).env("POCL_MEMORY_LIMIT", "1")
    };
    let plain =
        clmux("run").env("POCL_TRACING", "text").env("POCL_TRACING_OPT", sandbox.write("pocl", ""));
    let [plain, traced] =
        [plain, clmux("trace --calls --output text --timeline timeline")].map(|run| {
            let stdout = run.succeeds().stdout;
            let is_steady = |line: &&str| !varying.iter().any(|part| line.contains(part));
            stdout.lines().filter(is_steady).collect::<Vec<_>>().join("\n")
        });
    assert!(!plain.is_empty(), "there is no result to compare");
    assert_eq!(traced, plain);

    let [pocl, text, timeline] =
        ["pocl", "text", "timeline"].map(|file| fs::read_to_string(sandbox.path(file)).unwrap());
    let is_launch =
        |line: &&str| line.contains(" | complete | ") && line.ends_with(&format!("name={kernel}"));
    let launches = pocl.lines().filter(is_launch).count();
    assert!(launches > 0, "{kernel} never ran");

    let summary = &text[text.find("clmux: Summary of").unwrap()..];
    println!("{summary}");
    let row = ["clmux:", kernel, &launches.to_string()].join(" ");
    assert!(
        summary.lines().any(|line| line.split_whitespace().take(3).eq(row.split(' '))),
        "no {row}"
    );
    let events: Vec<Value> = serde_json::from_str(&timeline).unwrap();
    assert_eq!(events.iter().filter(|event| event["name"] == kernel).count(), launches);
    assert!(!text.contains("(unreadable)"));
}

#[test]
fn clpeak() {
    let varying = ["Clock frequency", "Kernel launch latency"];
    agrees(
        &["clpeak"],
        &["clpeak", "--kernel-latency"],
        "global_bandwidth_v1_local_offset",
        &varying,
    );
}

#[test]
fn ffmpeg() {
    let command = "ffmpeg -init_hw_device opencl=cl -filter_hw_device cl \
        -f lavfi -i testsrc2=size=160x120 -frames:v 5 \
        -vf format=yuv420p,hwupload,sobel_opencl,hwdownload,format=yuv420p -f framemd5 -";
    agrees(&["ffmpeg"], &command.split_whitespace().collect::<Vec<_>>(), "sobel_global", &[]);
}

/// The program checks its results against the reference BLAS.
#[test]
fn clblast() {
    agrees(&["clblast-tests"], &["clblast_test_xaxpy"], "Xaxpy", &[]);
}

#[test]
fn pyopencl() {
    let script = Path::new(build::ROOT).join("tests/long/programs/pyopencl_kernels.py");
    let command = ["/usr/bin/python3", script.to_str().unwrap()];
    agrees(&["python3-pyopencl", "python3-mako"], &command, "square", &[]);
}
