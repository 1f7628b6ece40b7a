//! `CLMUX_TRACE=summary`: its figures, and that the program can't tell.

use super::{assert_lines, on_oclgrind, on_pocl, on_rusticl, on_timed_driver, traced};
use crate::support::Sandbox;

#[test]
fn the_figures_are_those_of_the_device() {
    let text = traced(&on_timed_driver(&[]), "work.c", "round-trip", "summary").succeeds().stderr;
    assert!(text.lines().count() <= 30 && text.lines().all(|line| line.len() <= 90), "{text}");
    assert_lines(
        &text,
        &[
            "Summary of work* (process *): 62 calls in *s",
            // 1024 * (1 + 2 + ... + 40) work items, at 1 ns each.
            "scale 40 840 us 21.0 us 41.0 us",
            "WriteBuffer 1 4.19 ms 4.00 MiB 1.00 GB/s",
            "ReadBuffer 1 1.05 ms 1.00 MiB 1.00 GB/s",
            "clBuildProgram 1 *s *s *s",
            "clFlush = CL_INVALID_COMMAND_QUEUE, 2 times",
            "Never released: 2 buffers (4.00 MiB)",
        ],
    );
}

#[test]
fn objects_of_every_kind_are_counted_and_images_are_measured_in_bytes() {
    let text = traced(&on_pocl(), "bugs.c", "everything", "summary").succeeds().stderr;
    let leaks = "Never released: 1 sub-device, 2 contexts, 2 queues, 2 buffers (4.00 KiB), \
        1 image (2.00 KiB), 1 SVM allocation (2.00 KiB), 1 program, 4 kernels, 1 event";
    assert_lines(
        &text,
        &["ReadImage 1 *s 128 B *", "FillBuffer 1 *s 4.00 KiB *", "Errors: none", leaks],
    );
}

#[test]
fn a_command_that_is_not_seen_to_finish_is_counted_but_not_timed() {
    let text = traced(&on_timed_driver(&[]), "work.c", "unfinished", "summary").succeeds().stderr;
    assert_lines(
        &text,
        &["scale 1 - - -", "The times leave out 1 command *", "Never released: nothing"],
    );
}

#[test]
fn a_driver_that_cannot_profile_still_works() {
    let sandbox = on_timed_driver(&["-DNO_PROFILING"]);
    let text = traced(&sandbox, "work.c", "round-trip", "summary").succeeds().stderr;
    assert_lines(&text, &["scale 40 - - -", "The times leave out 42 commands *"]);
    assert!(!text.contains("CL_INVALID_QUEUE_PROPERTIES"), "{text}");
}

#[test]
fn a_command_that_waits_does_not_hide_those_that_overtake_it() {
    let text = traced(&on_pocl(), "work.c", "out-of-order", "summary").succeeds().stderr;
    assert_lines(&text, &["fixed 100 *s", "scale 1 - - -", "The times leave out 1 command *"]);
}

fn is_invisible(sandbox: &Sandbox, scenario: &str) {
    let [plain, traced] =
        ["off", "summary"].map(|trace| traced(sandbox, "work.c", scenario, trace).succeeds());
    assert!(plain.stdout.contains("profiling -7") && plain.stdout.contains("profiling 0"));
    assert_eq!(traced.stdout, plain.stdout);
    assert_lines(&traced.stderr, &["scale 16 *s *s *s"]);
    assert!(!traced.stderr.contains("leave out"), "{}", traced.stderr);
}

/// The queue doesn't profile, and only PoCL minds. Rusticl locks the event during the callback,
/// and its times are made up.
fn a_callback_cannot_tell(sandbox: &Sandbox, profiling: i32, row: &str) {
    let [plain, traced] =
        ["off", "summary"].map(|trace| traced(sandbox, "work.c", "callback", trace).succeeds());
    let answers = format!("status 0, command 0x11f0, profiling {profiling}\n");
    assert!(plain.stdout.ends_with(&answers), "{}", plain.stdout);
    assert_eq!(traced.stdout, plain.stdout);
    assert_lines(&traced.stderr, &[row]);
}

#[test]
fn leaks_are_counted_among_many_released_objects() {
    let text = traced(&on_timed_driver(&[]), "work.c", "leak", "summary").succeeds().stderr;
    assert_lines(&text, &["Never released: 25000 events"]);
}

cases! {
    a_callback_on_pocl: a_callback_cannot_tell(&on_pocl(), -7, "scale 1 *s *s *s");
    a_callback_on_oclgrind: a_callback_cannot_tell(&on_oclgrind(), 0, "scale 1 *s *s *s");
    a_callback_on_rusticl: a_callback_cannot_tell(&on_rusticl(), 0, "scale 1 - - -");
    the_program_cannot_tell_by_its_queues: is_invisible(&on_pocl(), "observe");
    the_program_cannot_tell_by_reference_counts: is_invisible(&on_timed_driver(&[]), "observe-counts");
}

#[test]
fn memory_stays_bounded_over_ten_million_launches() {
    let output =
        traced(&on_timed_driver(&[]), "work.c", "many 10000000", "errors,summary").succeeds();
    assert_lines(&output.stderr, &["scale 10000000 1.00 s 100 ns 100 ns"]);
    let grown: u64 = output.stdout.trim().parse().unwrap();
    assert!(grown < 1024, "the process grew by {grown} KiB");
}
