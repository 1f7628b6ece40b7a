//! The trace leaves the process as it was, whatever happens during a call.

use std::collections::BTreeMap;
use std::fs::{self, Permissions};
use std::os::unix::fs::PermissionsExt;

use super::{assert_lines, client, events, on_timed_driver, read};
use crate::support::{Run, Sandbox, build};

const EVERYTHING: &str = "calls,summary";

/// With every part of the trace on.
fn finish(run: Run) -> String {
    let output = run.env("CLMUX_TRACE", EVERYTHING).env("CLMUX_TIMELINE", "t.json").succeeds();
    assert_eq!(output.stdout, "done\n");
    assert_lines(&output.stderr, &["Summary of *"]);
    output.stderr
}

fn survives(sandbox: &Sandbox, scenario: &str) -> String {
    finish(sandbox.enter(Run::client(client("process.cpp", &[]))).arg(scenario))
}

cases! {
    a_fork_during_calls: survives(&on_timed_driver(&[]), "fork-in-calls");
    a_cancelled_thread: survives(&on_timed_driver(&[]), "cancel");
    an_exception: survives(&on_timed_driver(&[]), "throw");
    the_smallest_stack: survives(&on_timed_driver(&[]), "small-stack");
}

#[test]
fn each_thread_s_lines_stay_whole_and_paired() {
    let sandbox = on_timed_driver(&[]);
    let text = survives(&sandbox, "threads");
    let mut open = BTreeMap::new();
    for line in text.lines().take_while(|line| !line.contains("Summary of")) {
        let ["clmux:", _, thread, mark, call] = line.splitn(5, ' ').collect::<Vec<_>>()[..] else {
            panic!("{line}")
        };
        let name = call.split_once('(').unwrap().0;
        let before = open.insert(thread, (mark == ">").then_some(name)).flatten();
        assert_eq!(before, (mark != ">").then_some(name), "{line}");
    }
    assert_eq!(open.len(), 5);
    assert_lines(&text, &["scale 402 *", "clFlush = CL_INVALID_COMMAND_QUEUE, 401 times"]);
    assert!(events(&read(sandbox.path("t.json"))).len() > 400 * 2 * 10);
}

#[test]
fn thread_sanitizer_reports_nothing() {
    let sandbox = on_timed_driver(&[]);
    let program = client("process.cpp", &["-fsanitize=thread"]);
    // Older sanitizers can't cope with the address randomisation of newer kernels.
    let run = sandbox.enter(Run::new("setarch").uncapped()).arg("-R").arg(program);
    finish(run.arg("threads"));
}

#[test]
fn valgrind_reports_nothing() {
    build::provide(&["packages", "valgrind"]);
    let sandbox = on_timed_driver(&[]);
    let options = ["-q", "--error-exitcode=9", "--leak-check=full"];
    finish(
        sandbox.program("valgrind").args(options).arg(client("process.cpp", &[])).arg("threads"),
    );
}

#[test]
fn a_setuid_program_is_not_traced() {
    let sandbox = Sandbox::new();
    let program = sandbox.copy(build::compile("tests/c/process.c", &["-rdynamic"]), "app/program");
    let loader = sandbox.copy(build::loader(), "app/libOpenCL.so.1");
    // Anyone may write here, so that only the loader's own refusal keeps the folder empty.
    let folder = sandbox.path("traces");
    fs::create_dir(&folder).unwrap();
    fs::set_permissions(&folder, Permissions::from_mode(0o777)).unwrap();
    let run = || {
        let run = Run::new(&program).heavy().arg("setuid").arg(&loader);
        let run = run.env("CLMUX_TRACE", EVERYTHING).env("OCL_ICD_DEBUG", "4");
        let run = run.env("CLMUX_TRACE_FILE", folder.join("text-%p"));
        let output = run.env("CLMUX_TIMELINE", folder.join("timeline-%p")).succeeds();
        (output, fs::read_dir(&folder).unwrap().count())
    };
    assert_eq!(run().1, 2);

    build::tool(build::as_root("chown").arg("nobody").arg(&program));
    build::tool(build::as_root("chmod").arg("4755").arg(&program));
    let (output, files) = run();
    assert!(output.stdout.starts_with("privileged: 1\n"), "{}", output.stdout);
    assert!(!output.stderr.contains("clmux"), "{}", output.stderr);
    assert_eq!(files, 2);
}
