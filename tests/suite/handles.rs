//! Handles that come from another loader in the process, as pyopencl's wheel brings one.

use std::path::PathBuf;

use crate::dispatch::DIRECT;
use crate::support::{Run, Sandbox, build};

/// Debian's ocl-icd, which knows only ICD 1.
fn old_loader() -> PathBuf {
    build::system_library("libOpenCL.so.1")
}

/// conda's ocl-icd, which knows ICD 2 but not OpenCL 3.1.
fn new_loader() -> PathBuf {
    build::provide(&["pocl7"]).join("lib/libOpenCL.so.1")
}

/// The other loader's driver has id 4. Ours has id 9.
fn with(loader: PathBuf, theirs: &str, ours: &str, steps: &str) -> (Sandbox, Run) {
    let sandbox = Sandbox::new();
    sandbox.driver_in("other/a.icd", "theirs", &format!("id=4 extension=clOwnMOCK {theirs}"));
    sandbox.driver("ours", &format!("id=9 {ours}"));
    let run = sandbox.probe(steps).env("OTHER_LOADER", loader);
    let run = run.env("OTHER_VENDORS", sandbox.path("other"));
    (sandbox, run)
}

/// Before our start-up and after it, whatever kind our own driver is.
fn work(loader: fn() -> PathBuf, theirs: &str, intact: usize) {
    for ours in ["", "kind=icd2", DIRECT] {
        let steps = "verify:f0 verify:0 verify:f0 from_type:f0 gl:f0 extension:clOwnMOCK:f0";
        let (_sandbox, run) = with(loader(), theirs, ours, steps);
        let intact = format!("{intact} intact");
        assert_eq!(run.lines(), [&intact, "128 intact", &intact, "4", "4", "4"], "beside {ours}");
    }
}

cases! {
    of_icd1: work(old_loader, "", 128);
    of_icd1_with_a_gap: work(old_loader, "empty=clFlush", 127);
    of_icd1_with_a_short_table: work(old_loader, "length=149 end=junk", 127);
    of_icd1_with_heap_tables: work(old_loader, "tables=2heap", 128);
    of_icd2_under_an_old_loader: work(old_loader, "kind=icd2 old_loaders", 128);
    of_icd2_with_nothing_but_its_tag: work(new_loader, "kind=icd2 blank tables=heap", 127);
    of_icd2: work(new_loader, "kind=icd2 old_loaders", 128);
}

#[test]
fn the_dispatch_data_is_preferred_to_the_driver_s_own_table() {
    let theirs = "kind=icd2 old_loaders platforms=2 differs";
    let (_sandbox, run) = with(new_loader(), theirs, "", "repeat:clFlush:f0 repeat:clFlush:f1");
    let mut results = run.lines();
    results.sort();
    assert_eq!(results, ["4", "5"]);
}

#[test]
fn a_change_to_the_dispatch_data_is_followed() {
    let steps = "repeat:clFlush:f0 data:f0:patched call:clFlush:f0";
    assert_eq!(with(new_loader(), "kind=icd2", "", steps).1.lines(), ["4", "patched", "99"]);
}

#[test]
fn they_outlive_their_loader_s_dispatch_data() {
    for how in ["null", "freed", "unmapped"] {
        let steps = format!("call:clFlush:f0 data:f0:{how} verify:f0");
        let (_sandbox, run) = with(new_loader(), "kind=icd2 old_loaders", "", &steps);
        assert_eq!(run.lines(), ["4", how, "128 intact"]);
    }
}

#[test]
fn a_driver_that_only_the_other_loader_could_call_is_looked_for() {
    let (sandbox, run) = with(new_loader(), "kind=icd2 blank", "", "data:f0:freed");
    std::fs::copy(sandbox.path("other/a.icd"), sandbox.path("vendors/a.icd")).unwrap();
    assert_eq!(run.arg("call:clFlush:f0").lines(), ["freed", "4"]);
}

/// The other loader's platforms come in either order, so only the pair of results is known.
#[test]
fn freed_dispatch_data_still_tells_which_platform_an_object_is_of() {
    let theirs = "kind=icd2 blank platforms=2 differs";
    // In the first case we start after the other loader, and in the second before it.
    for (start, theirs) in [("", format!("{theirs} keeps_data")), ("platforms", theirs.into())] {
        let steps = format!("{start} data:f0:wiped data:f1:wiped call:clFlush:f0 call:clFlush:f1");
        let (sandbox, run) = with(new_loader(), &theirs, "", &steps);
        std::fs::copy(sandbox.path("other/a.icd"), sandbox.path("vendors/a.icd")).unwrap();
        let mut results: Vec<_> = run.lines().into_iter().rev().take(2).collect();
        results.sort();
        assert_eq!(results, ["4", "5"], "after {start:?}");
    }
}

#[test]
fn they_load_no_driver_of_ours() {
    let (_sandbox, run) = with(
        old_loader(),
        "empty=clFlush",
        "chatty",
        "call:clFinish:f0 call:clFlush:f0 call:clFlush:null",
    );
    assert_eq!(run.lines()[..4], ["4", "-59", "-36", "ours: load"]);
}

#[test]
fn they_reach_the_layers_once_we_have_started() {
    let steps = "repeat:clFinish:f0 platforms call:clFinish:f0";
    let (sandbox, run) = with(old_loader(), "", "", steps);
    // The other loader would load it too, if it were of the older generation.
    let run = run.env("OPENCL_LAYERS", sandbox.layer("l0", "-DNEW"));
    assert_eq!(run.lines(), ["4", "ours", "l0: clFinish", "4"]);
}

#[test]
fn the_device_filter_leaves_them_alone() {
    let (_sandbox, run) = with(old_loader(), "", "", "platforms devices:f0:2 from_type:f0");
    assert_eq!(run.env("CLMUX_DEVICES", "gpu").lines(), ["ours", "theirs-cpu0", "4"]);
}
