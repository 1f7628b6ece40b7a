//! `clmux trace`.

use super::{assert_lines, client, events, on_timed_driver, read};
use crate::support::{Run, Sandbox, build};

fn clmux_trace(sandbox: &Sandbox, options: &str) -> Run {
    let run = sandbox.program(build::release().join("clmux")).unset("LD_LIBRARY_PATH");
    run.arg("trace").args(options.split_whitespace())
}

/// Whether it prints calls, errors and the summary.
fn prints(options: &str, expected: [bool; 3]) {
    let sandbox = on_timed_driver(&[]);
    let text = clmux_trace(&sandbox, options)
        .arg(client("work.c", &[]))
        .arg("round-trip")
        .succeeds()
        .stderr;
    assert_eq!(["] > ", "] ! ", "Summary of"].map(|sign| text.contains(sign)), expected, "{text}");
}

cases! {
    by_default: prints("", [false, true, true]);
    with_calls: prints("--calls --no-summary", [true, true, false]);
    with_only_the_summary: prints("--no-errors", [false, false, true]);
    with_nothing: prints("--no-errors --no-summary", [false; 3]);
}

#[test]
fn files_start_empty_and_stay_where_they_were_named() {
    let sandbox = on_timed_driver(&[]);
    sandbox.write("5%", "what an earlier run left\n");
    let script = ["sh", "-c", "cd vendors && \"$0\" round-trip; exit 3"];
    let run = clmux_trace(&sandbox, "-o 5% -t t.json").args(script);
    let output = run.arg(client("work.c", &[])).output();
    assert_eq!((output.status.code(), output.stderr.as_str()), (Some(3), ""));
    let text = read(sandbox.path("5%"));
    assert_lines(text.lines().next().unwrap(), &["! clFlush(*"]);
    assert!(events(&read(sandbox.path("t.json"))).iter().any(|event| event["name"] == "scale"));
}

#[test]
fn the_program_does_not_start_if_its_trace_would_be_lost() {
    let output = clmux_trace(&Sandbox::new(), "-o gone/text echo started").output();
    assert_eq!((output.status.code(), output.stdout.as_str()), (Some(125), ""));
    assert!(output.stderr.contains("can't write to gone/text"), "{}", output.stderr);
}
