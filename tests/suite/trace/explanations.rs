//! What `CLMUX_TRACE=errors` says about everyday bugs, on a real driver.

use super::{assert_lines, on_pocl, traced};

/// The scenario's one failing call has this status, and is followed by exactly these lines.
#[track_caller]
fn explains(scenario: &str, status: &str, lines: &[&str]) {
    let text = traced(&on_pocl(), "bugs.c", scenario, "errors").succeeds().stderr;
    assert_eq!(text.matches("] ! ").count(), 1, "{text}");
    assert_lines(&text, &[&format!("! * {status}")]);
    let found: Vec<_> = text.lines().filter(|line| line.contains("] | ")).collect();
    assert_eq!(found.len(), lines.len(), "{text}");
    for (found, line) in found.iter().zip(lines) {
        assert_lines(found, &[&format!("| {line}")]);
    }
}

/// The rest of a log is the compiler's business.
fn prints_the_log(scenario: &str, message: &str) {
    let text = traced(&on_pocl(), "bugs.c", scenario, "errors").succeeds().stderr;
    assert_lines(&text, &["! *_PROGRAM_FAILURE", "| The build log for *:", message]);
}

cases! {
    failed_build: prints_the_log("build", "| error: *use of undeclared identifier 'b'");
    failed_link: prints_the_log("link", "| Cannot find symbol missing *");
    program_not_built: explains("unbuilt", "CL_INVALID_PROGRAM_EXECUTABLE", &["The program has not been built for *"]);
    mistyped_kernel: explains("name", "CL_INVALID_KERNEL_NAME", &["The program's kernels are: scale, fixed."]);
    unset_argument: explains("unset", "CL_INVALID_KERNEL_ARGS", &["Argument 1 (float factor) was never set."]);
    extra_argument: explains("index", "CL_INVALID_ARG_INDEX", &["The kernel's last argument has the index 2."]);
    double_for_float: explains("size", "CL_INVALID_ARG_SIZE", &["Argument 1 is declared as \"float factor\"."]);
    uneven_groups: explains("divide", "CL_INVALID_WORK_GROUP_SIZE",
        &["In dimension 0, the local size 64 doesn't divide the global size 1000."]);
    large_groups: explains("large", "CL_INVALID_WORK_*_SIZE", &[
        "In dimension 0, the local size 1048576 is above the device's limit of 4096.",
        "A work-group has 1048576 items, but this kernel can have at most 4096 on this device.",
    ]);
    required_size: explains("required", "CL_INVALID_WORK_GROUP_SIZE", &["The kernel requires the local size [8, 1, 1], *"]);
    no_dimensions: explains("dimensions", "CL_INVALID_WORK_DIMENSION", &["work_dim must be from 1 to 3."]);
    two_contexts: explains("context", "CL_INVALID_CONTEXT", &["The queue belongs to the context 0x*, and the kernel to 0x*."]);
    copy_between_contexts: explains("copy", "CL_INVALID_CONTEXT", &["The queue belongs to the context 0x*, and the dst_buffer to 0x*."]);
    released_argument: explains("released-argument", "CL_INVALID_KERNEL", &["The program has already released the buffer 0x*."]);
    released_event: explains("released-event", "CL_INVALID_COMMAND_QUEUE", &["The program has already released the event 0x*."]);
    missing_wait_list: explains("wait", "CL_INVALID_EVENT_WAIT_LIST", &["The wait list must be NULL if *"]);
    read_past_the_end: explains("range", "CL_INVALID_VALUE",
        &["4096 bytes at offset 1024 don't fit in buffer, which has 4096 bytes."]);
    huge_buffer: explains("huge", "CL_INVALID_BUFFER_SIZE", &["The largest buffer on * has * bytes."]);
    stray_host_pointer: explains("host", "CL_INVALID_HOST_PTR", &["host_ptr must be given if *"]);
    use_after_release: explains("released", "CL_INVALID_COMMAND_QUEUE", &["The program has already released the buffer 0x*."]);
}
