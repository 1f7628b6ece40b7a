//! The trace leaves the process as it was, whatever happens during a call.

use std::collections::BTreeMap;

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
