//! What is printed when a variable asks: the log and the call trace.

use crate::support::functions::routed;
use crate::support::{Run, Sandbox, build};

fn printed(variable: &str, value: &str, steps: &str) -> String {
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

#[test]
fn a_traced_call_reads_like_the_call() {
    let text = printed(
        "CLMUX_TRACE",
        "calls",
        "call:clCreateKernel:0 call:clFlush:null extension:a\"\x1b",
    );
    for pattern in [
        "clmux: clGetPlatformInfo(platform=0x*, param_name=0x7001, param_value_size=?, param_value=0x*, param_value_size_ret=NULL) = CL_SUCCESS [*.??? us]",
        "clmux: clCreateKernel(program=0x*, kernel_name=\"text\", errcode_ret=0x*) = NULL, CL_SUCCESS [* us]",
        "clmux: clFlush(command_queue=NULL) = CL_INVALID_COMMAND_QUEUE [* us]",
        "clmux: clGetExtensionFunctionAddress(func_name=\"a\\\"\\x1b\") = NULL [* us]",
    ] {
        assert!(
            text.lines().any(|line| clmux::text::matches(pattern, line)),
            "no {pattern} in:\n{text}"
        );
    }
}

#[test]
fn every_function_is_traced_and_passes_unchanged() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=7");
    let output = sandbox.probe("verify:0").env("CLMUX_TRACE", "calls").succeeds();
    assert_eq!(output.stdout, "128 intact\nloader: clmux\n");
    assert!(routed().all(|row| {
        output.stderr.contains(&format!("clmux: {}({}=", row.name, row.arguments[0].0))
    }));
}

#[test]
fn errors_shows_only_failures() {
    let text = printed(
        "CLMUX_TRACE",
        "errors",
        "call:clFinish:0 call:clFlush:0 call:clCreateBuffer:0 call:clSVMAlloc:0",
    );
    let names: Vec<_> = text.lines().map(|line| line.split('(').next().unwrap()).collect();
    assert_eq!(names, ["clmux: clFlush", "clmux: clCreateBuffer", "clmux: clSVMAlloc"]);
    assert_eq!(text.matches("CL_INVALID_OPERATION").count(), 2);
}

#[test]
fn lines_from_many_threads_stay_whole() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "");
    let run = sandbox.enter(Run::client(build::compile("tests/c/process.c", &["-rdynamic"])));
    let text = run.arg("race").env("CLMUX_TRACE", "calls").succeeds().stderr;
    assert_eq!(text.matches("clFinish(").count(), 64);
    assert!(
        text.lines().all(|line| line.matches("clmux: ").count() == 1 && line.ends_with(" us]")),
        "{text}"
    );
}
