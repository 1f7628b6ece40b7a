//! The quick suite's cases that need nothing of Linux, with the macOS library as their loader.

use crate::support::build;
use crate::tools;

/// How the names of the cases that are run begin.
const GROUPS: [&str; 9] = [
    "calls::",
    "devices::",
    "direct::",
    "dispatch::",
    "drivers::",
    "layers::",
    "trace::log::",
    "trace::calls::every_function",
    "trace::calls::errors_shows",
];

/// Parts of the names of the cases in those groups that are left out.
const LEFT_OUT: &[&str] = &[
    // These use options that only ELF's linkers have.
    "with_a_low_heap",
    "with_the_older_hash_table",
    "built_as_clvk_is",
    "bound_to_the_program_s_stubs",
    // A Mach-O file links a library by its install name, so this one gets the wrong copy of the mock.
    "through_a_forwarder",
    // The client of these uses Linux's system calls.
    "works_across_threads",
    "later_calls_skip_finished_layers",
    "layers_see_the_program_s_exit_handlers",
    // A driver that exports the whole API could be Apple's, so its thread waits: see docs/macos.md.
    "its_thread_calls_a_bound_slot",
    "its_thread_calls_with_no_table",
];

#[test]
fn the_suite_s_cases_pass() {
    let cargo = || {
        let mut cargo = tools::cargo();
        cargo.args(["test", "--test=suite", "--"]);
        cargo
    };
    let list = build::tool(cargo().arg("--list"));
    let all = list.lines().filter_map(|line| line.strip_suffix(": test"));
    let all = all.filter(|name| !LEFT_OUT.iter().any(|part| name.contains(part)));
    let mut run = cargo();
    for group in GROUPS {
        let names: Vec<_> = all.clone().filter(|name| name.starts_with(group)).collect();
        assert!(!names.is_empty(), "the suite has no {group}");
        run.args(names);
    }
    run.arg("--exact")
        .envs(tools::compiler_variables())
        .env("CLMUX_TEST_CC", tools::compiler())
        .env("CLMUX_TEST_LOADER", tools::library())
        .env("CLMUX_TEST_RUNNER", tools::runner());
    println!("{}", build::tool(&mut run).trim_end().lines().next_back().unwrap());
}
