//! `CLMUX_TIMELINE`.

use std::os::unix::process::ExitStatusExt;

use serde_json::Value;

use super::{events, on_pocl, on_timed_driver, read, traced};

fn nanoseconds(time: &Value) -> u64 {
    (time.as_f64().unwrap() * 1000.0).round() as u64
}

fn named<'a>(events: &'a [Value], phase: &str, name: &str) -> Vec<&'a Value> {
    events.iter().filter(|event| event["ph"] == phase && event["name"] == name).collect()
}

#[test]
fn kernel_times_equal_the_program_s_own_and_follow_their_calls() {
    let sandbox = on_pocl();
    let output =
        traced(&sandbox, "work.c", "profile 4096", "").env("CLMUX_TIMELINE", "t.json").succeeds();
    assert_eq!(output.stderr, "");
    let events = events(&read(sandbox.path("t.json")));
    let (calls, kernels) =
        (named(&events, "B", "clEnqueueNDRangeKernel"), named(&events, "X", "scale"));
    assert_eq!((calls.len(), kernels.len()), (50, 50));
    let total: u64 = kernels.iter().map(|kernel| nanoseconds(&kernel["dur"])).sum();
    assert_eq!(total.to_string(), output.stdout.trim());
    let mut free = 0;
    for (call, kernel) in calls.iter().zip(kernels) {
        assert!(
            nanoseconds(&kernel["ts"]) >= nanoseconds(&call["ts"]).max(free),
            "{call} {kernel}"
        );
        free = nanoseconds(&kernel["ts"]) + nanoseconds(&kernel["dur"]);
    }
}

#[test]
fn after_a_crash_only_the_closing_bracket_is_missing() {
    let sandbox = on_timed_driver(&[]);
    sandbox.write("t.json", "what an earlier run left");
    let output =
        traced(&sandbox, "process.cpp", "kill", "").env("CLMUX_TIMELINE", "t.json").output();
    assert_eq!(output.status.signal(), Some(libc::SIGKILL));
    let events = events(&(read(sandbox.path("t.json")) + "]"));
    assert_eq!(named(&events, "B", "clEnqueueNativeKernel"), [events.last().unwrap()]);
    assert_eq!(named(&events, "X", "scale")[0]["dur"], 1.0);
    assert_eq!(
        named(&events, "M", "thread_name")[0]["args"]["name"],
        "Queue 1 on timed \"device\""
    );
}

#[test]
fn a_second_process_gets_a_file_of_its_own() {
    let sandbox = on_timed_driver(&[]);
    let path = sandbox.prepare("timelines/t.json");
    traced(&sandbox, "process.cpp", "fork", "").env("CLMUX_TIMELINE", &path).succeeds();
    // Here the test is the process that has the file open.
    let held = std::fs::File::open(&path).unwrap();
    held.lock().unwrap();
    traced(&sandbox, "process.cpp", "nothing", "").env("CLMUX_TIMELINE", &path).succeeds();
    let files = std::fs::read_dir(sandbox.path("timelines")).unwrap().flatten();
    let mut launches: Vec<_> =
        files.map(|file| named(&events(&read(file.path())), "X", "scale").len()).collect();
    launches.sort_unstable();
    assert_eq!(launches, [1, 2, 2]);
}
