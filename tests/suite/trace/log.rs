//! The start-up log, and the variables of other loaders that switch it on.

use crate::support::Sandbox;

pub fn printed(variable: &str, value: &str, steps: &str) -> String {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "empty=clFlush,clCreateBuffer,clSVMAlloc");
    sandbox.entry("vendors/\x1b[2Jbad.icd", "libgone\x07.so");
    let output = sandbox.probe(steps).env(variable, value).succeeds();
    assert!(output.stdout.ends_with("loader: clmux\n"));
    assert!(
        output
            .stderr
            .lines()
            .all(|line| line.starts_with("clmux: ") && !line.contains(char::is_control))
    );
    output.stderr
}

/// Whether it has the fault, the rest of the report, each step, and calls.
fn logs(variable: &str, value: &str, expected: [bool; 4]) {
    let text = printed(variable, value, "platforms");
    let found = ["was not found", "platform 0: a", "opening ", "clGetPlatformIDs("]
        .map(|sign| text.contains(sign));
    assert_eq!(found, expected, "{text}");
}

cases! {
    log_off: logs("CLMUX_LOG", "off", [false; 4]);
    log_warn: logs("CLMUX_LOG", "warn", [true, false, false, false]);
    log_on: logs("CLMUX_LOG", "1", [true, true, false, false]);
    log_debug: logs("CLMUX_LOG", "debug", [true, true, true, false]);
    khronos_trace: logs("OCL_ICD_ENABLE_TRACE", "T", [true, true, true, false]);
    khronos_trace_off: logs("OCL_ICD_ENABLE_TRACE", "0", [false; 4]);
    ocl_icd_warnings: logs("OCL_ICD_DEBUG", "1", [true, false, false, false]);
    ocl_icd_log: logs("OCL_ICD_DEBUG", "2", [true, true, false, false]);
    ocl_icd_calls: logs("OCL_ICD_DEBUG", "4", [false, false, false, true]);
    ocl_icd_everything: logs("OCL_ICD_DEBUG", "15", [true; 4]);
    rust_log_is_not_ours: logs("RUST_LOG", "trace", [false; 4]);
}
