//! The macOS profile, run on Linux against a stand-in for Apple's framework.

use crate::clients::{RIGHT, clinfo, example, pyopencl};
use crate::support::{Run, Sandbox, build};

const FRAMEWORK: &str = "root/System/Library/Frameworks/OpenCL.framework/Versions/A/OpenCL";
const MOCK_APPLE: &str = "name=Apple kind=direct -DEXPORTS=12 -Wl,-Bsymbolic";

/// Runs `check` with Apple's platform alone, and then first beside a real ICD, Mesa's rusticl.
fn alone_and_beside(program: impl Fn(&Sandbox) -> Run, check: impl Fn(Run, &[&str])) {
    let sandbox = Sandbox::simulating("macos");
    sandbox.mock("tests/c/pocl_backed.c", FRAMEWORK, "-Wl,-Bsymbolic");
    check(program(&sandbox), &["Apple"]);
    sandbox.entry("root/opt/homebrew/etc/OpenCL/vendors/rusticl.icd", "libRusticlOpenCL.so.1");
    let beside =
        program(&sandbox).envs(&[("RUSTICL_ENABLE", "llvmpipe"), ("CLMUX_DRIVERS", "apple,*")]);
    check(beside, &["Apple", "rusticl"]);
}

fn passes(check: &str) {
    let program = |sandbox: &Sandbox| {
        sandbox.program(build::client("tests/c/apple_client.c", &[])).arg(check)
    };
    alone_and_beside(program, |run, _| {
        assert_eq!(run.succeeds().stdout, "loader: clmux\npassed\n")
    });
}

cases! {
    c_example: alone_and_beside(example, |run, _| assert_eq!(run.lines()[1], RIGHT));
    pyopencl_workload: alone_and_beside(pyopencl, |run, platforms| assert_eq!(run.lines(), platforms));
    clinfo_lists_it: alone_and_beside(|sandbox| sandbox.program("clinfo"), |run, platforms| {
        let text = clinfo(run);
        assert!(platforms.iter().chain(&["pthread"]).all(|name| text.contains(name)), "{text}");
    });
    a_million_events_and_arguments_leak_nothing: passes("leaks");
    a_device_has_one_handle: passes("equal_handles");
    sub_devices_know_their_parent: passes("sub_devices");
    callbacks_get_usable_handles: passes("callback_handles");
    cached_binaries_run_and_no_option_is_added: passes("cached_binaries");
    compile_options_are_kept: passes("compile_options");
    a_failed_link_keeps_its_log: passes("link_log");
    work_group_info_takes_a_null_device: passes("null_device");
    later_calls_are_refused_or_built_on_old_ones: passes("later_calls");
    native_kernels_run: passes("native_kernels");
    apple_functions_are_found: passes("apple_functions");
    objects_made_behind_our_back_work: passes("objects_from_elsewhere");
    gl_sharing_needs_no_devices: passes("gl_sharing");
}

#[test]
fn conda_homebrew_and_macports_are_searched() {
    let sandbox = Sandbox::simulating("macos");
    sandbox.library(FRAMEWORK, MOCK_APPLE);
    for (prefix, name) in [
        (".", "conda"),
        ("root/opt/homebrew", "arm"),
        ("root/usr/local", "intel"),
        ("root/opt/local", "ports"),
    ] {
        sandbox.driver_in(format!("{prefix}/etc/OpenCL/vendors/{name}.icd"), name, "");
    }
    assert_eq!(sandbox.platforms(), "conda arm intel ports Apple");
}

#[test]
fn conda_s_wrapper_is_used_only_if_the_framework_is_not() {
    let sandbox = Sandbox::simulating("macos");
    let wrapper = sandbox.library("lib/libocl_icd_wrapper_apple.dylib", "name=wrapper");
    sandbox.entry("etc/OpenCL/vendors/apple.icd", wrapper);
    assert_eq!(sandbox.platforms(), "wrapper");
    sandbox.library(FRAMEWORK, MOCK_APPLE);
    assert_eq!(sandbox.platforms(), "Apple");
    sandbox.write("home/.config/OpenCL/vendors/apple.icd", "");
    assert_eq!(sandbox.platforms(), "-1001 with 0");
}

#[test]
fn a_file_that_names_the_framework_adds_no_duplicate() {
    let sandbox = Sandbox::simulating("macos");
    sandbox.entry("etc/OpenCL/vendors/mine.icd", sandbox.library(FRAMEWORK, MOCK_APPLE));
    assert_eq!(sandbox.platforms(), "Apple");
    sandbox.assert_reported("apple", "duplicate");
}
