//! The lines that `CLMUX_TRACE=calls` and `errors` print, and where they go.

use std::os::unix::process::ExitStatusExt;

use super::log::printed;
use super::{assert_lines, on_pocl, on_timed_driver, read, traced};
use crate::support::Sandbox;
use crate::support::functions::routed;

#[test]
fn arguments_and_outputs_read_as_in_the_program() {
    let text = traced(&on_pocl(), "bugs.c", "everything", "calls").succeeds().stderr;
    assert_lines(
        &text,
        &[
            "?.?????? [*.1] > clGetPlatformIDs(num_entries=1, platforms=0x*, num_platforms=NULL)",
            "< clGetPlatformIDs(platforms=[0x*]) = CL_SUCCESS [*s]",
            "> clGetDeviceIDs(platform=0x*, device_type=CL_DEVICE_TYPE_ALL, *",
            "> clBuildProgram(*, options=\"-cl-kernel-arg-info\", *",
            "< clCreateKernel() = 0x* \"scale\", CL_SUCCESS [*]",
            "> clSetKernelArg(kernel=0x* \"scale\", arg_index=0, arg_size=?, arg_value=buffer 0x*)",
            "> clSetKernelArg(*, arg_value=0x3fc00000 (float 1.5))",
            "> clSetKernelArg(*, arg_value=3)",
            "> clGetPlatformInfo(*, param_name=CL_PLATFORM_NAME, *",
            "< clGetPlatformInfo(param_value=\"Portable Computing Language\") = *",
            "< clGetDeviceInfo(param_value=*CL_DEVICE_TYPE_CPU, param_value_size_ret=8) = *",
            "< clGetKernelWorkGroupInfo(param_value=[8, 1, 1]) = *",
            "> clCreateContextFromType(properties={CL_CONTEXT_PLATFORM=0x*}, device_type=CL_DEVICE_TYPE_CPU|CL_DEVICE_TYPE_GPU, *",
            "properties={CL_QUEUE_PROPERTIES=CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE|CL_QUEUE_PROFILING_ENABLE}, *",
            "properties={CL_DEVICE_PARTITION_BY_COUNTS=[1]}, *",
            "< clCreateKernelsInProgram(kernels=[0x* \"scale\", 0x* \"fixed\"]) = *",
            "buffer_create_type=CL_BUFFER_CREATE_TYPE_REGION, buffer_create_info=[0, 128], *",
            "flags=CL_MEM_READ_ONLY|CL_MEM_ALLOC_HOST_PTR, image_format={CL_RGBA, CL_FLOAT}, *",
            "image_desc={CL_MEM_OBJECT_IMAGE2D, width=16, height=8}, *",
            "blocking_read=CL_TRUE, origin=[0, 0, 0], region=[4, 2, 1], *",
            "pattern=-3, pattern_size=4, *",
            "global_work_offset=NULL, global_work_size=[1024], local_work_size=[64], *",
            "< clEnqueueNDRangeKernel(event=0x*) = CL_SUCCESS [*]",
            "> clWaitForEvents(num_events=1, event_list=[0x*])",
            "< clGetEventInfo(param_value=CL_COMPLETE) = *",
            "< clSVMFree() = void [*]",
        ],
    );
}

#[test]
fn the_last_line_names_the_call_that_crashed() {
    let output = traced(&on_pocl(), "bugs.c", "crash", "calls").output();
    assert_eq!(output.status.signal(), Some(libc::SIGSEGV));
    let last = output.stderr.lines().last().unwrap();
    assert_lines(
        last,
        &["> clSetKernelArg(* \"scale\", arg_index=1, arg_size=4, arg_value=0x2a (unreadable))"],
    );
}

#[test]
fn no_wild_pointer_crashes_the_trace() {
    let text = traced(&on_timed_driver(&[]), "bugs.c", "wild", "calls,summary").succeeds().stderr;
    // Five calls with each of four pointers, shown when they begin and when they fail.
    assert_eq!(text.matches("(unreadable)").count(), 5 * 4 * 2, "{text}");
}

#[test]
fn text_from_the_program_stays_text() {
    let text = printed("CLMUX_TRACE", "calls", "extension:a\"\x1b");
    assert_lines(&text, &["> clGetExtensionFunctionAddress(func_name=\"a\\\"\\x1b\")"]);
}

#[test]
fn every_function_is_traced_and_passes_unchanged() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "id=7");
    let output = sandbox.probe("verify:0").env("CLMUX_TRACE", "calls").succeeds();
    assert_eq!(output.stdout, format!("{} intact\nloader: clmux\n", routed().count()));
    for row in routed() {
        let start = format!("] > {}({}=", row.name, row.arguments[0].0);
        assert!(output.stderr.contains(&start), "{start}");
    }
}

#[test]
fn errors_shows_only_failures() {
    let steps = "call:clFinish:0 call:clFlush:0 call:clCreateBuffer:0 call:clSVMAlloc:0";
    let text = printed("CLMUX_TRACE", "errors", steps);
    assert_eq!(text.lines().count(), 3, "{text}");
    assert_lines(
        &text,
        &[
            "! clFlush(command_queue=0x*) = CL_INVALID_OPERATION",
            "! clCreateBuffer(*) = NULL, CL_INVALID_OPERATION",
            "! clSVMAlloc(*) = NULL",
        ],
    );
}

#[test]
fn a_file_takes_the_text_of_every_process() {
    let sandbox = on_timed_driver(&[]);
    let run = traced(&sandbox, "process.cpp", "fork", "errors,summary");
    assert_eq!(run.env("CLMUX_TRACE_FILE", "all").succeeds().stderr, "");
    let text = read(sandbox.path("all"));
    assert_eq!(
        ["! clFlush", "Summary of"].map(|sign| text.matches(sign).count()),
        [2, 2],
        "{text}"
    );
}

#[test]
fn each_process_gets_a_file_where_the_name_asks_for_it() {
    let sandbox = on_timed_driver(&[]);
    let pattern = sandbox.prepare("traces/%p");
    traced(&sandbox, "process.cpp", "fork", "errors,summary")
        .env("CLMUX_TRACE_FILE", pattern)
        .succeeds();
    let mut launches = Vec::new();
    for file in std::fs::read_dir(sandbox.path("traces")).unwrap().flatten() {
        let (text, process) = (read(file.path()), file.file_name().into_string().unwrap());
        assert_lines(
            &text,
            &[&format!("[{process}.1] ! clFlush*"), &format!("(process {process}): *")],
        );
        let row = text.lines().find(|line| line.contains(" scale ")).unwrap();
        launches.push((
            row.split_whitespace().nth(2).unwrap().to_owned(),
            text.contains("released: nothing"),
        ));
    }
    // The child is not charged with its parent's launch or its parent's objects.
    launches.sort();
    assert_eq!(launches, [("1".into(), true), ("2".into(), false)]);
}

#[test]
fn a_file_that_cannot_be_opened_is_reported_and_standard_error_takes_its_place() {
    let sandbox = on_timed_driver(&[]);
    let run =
        traced(&sandbox, "process.cpp", "nothing", "errors").env("CLMUX_TRACE_FILE", "gone/trace");
    assert_lines(&run.succeeds().stderr, &["can't write to /*/gone/trace: *", "! clFlush(*"]);
}
