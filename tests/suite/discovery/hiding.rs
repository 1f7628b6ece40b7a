//! Which of two drivers with the same name hides the other.

use super::{LIBRARY_PREFIX, SYSTEM, USER, linux};
use crate::support::Sandbox;

/// Registers a mock whose library has this file name, in a folder of its own.
fn register(sandbox: &Sandbox, file: String, library: &str, name: &str, options: &str) {
    let library = sandbox.library(format!("{name}/{library}"), &format!("name={name} {options}"));
    sandbox.entry(file, library);
}

#[test]
fn the_first_build_that_works_hides_later_ones_unopened() {
    let sandbox = linux();
    sandbox.entry(format!("{USER}/pocl.icd"), "libgone.so");
    register(&sandbox, format!("{LIBRARY_PREFIX}/pocl.icd"), "libpocl-3a06e60a.so", "pip", "");
    register(
        &sandbox,
        format!("{SYSTEM}/pocl.icd"),
        "libpocl.so.2",
        "debian",
        "fault=crash when=load",
    );
    // conda links the system's folder into its own, under a name that sorts first.
    sandbox.link(sandbox.path(SYSTEM), format!("{LIBRARY_PREFIX}/ocl-icd-system"));
    sandbox.driver_in(format!("{SYSTEM}/old/unused.icd"), "unused", "");
    sandbox.driver_in(format!("{SYSTEM}/other.icd"), "other", "");
    assert_eq!(sandbox.platforms(), "pip other");
    sandbox.assert_reported("pocl", "hidden by");
}

fn hides_nothing(folder: &str, fault: &str) {
    let sandbox = linux();
    register(&sandbox, format!("{folder}/pocl.icd"), "libpocl.so.2", "idle", fault);
    register(&sandbox, format!("{SYSTEM}/pocl.icd"), "libpocl.so.2", "working", "");
    assert_eq!(sandbox.platforms(), "working");
}

cases! {
    a_build_with_no_platform: hides_nothing(LIBRARY_PREFIX, "fault=none");
    a_build_whose_listing_fails: hides_nothing(LIBRARY_PREFIX, "fault=error");
    a_broken_build: hides_nothing(LIBRARY_PREFIX, "fault=null_table");
    the_user_s_build_with_no_platform: hides_nothing(USER, "fault=none");
}

#[test]
fn a_different_driver_with_the_same_name_is_hidden_only_by_the_user() {
    let sandbox = linux();
    register(&sandbox, format!("{LIBRARY_PREFIX}/intel.icd"), "libintelocl.so", "cpu", "");
    register(&sandbox, format!("{SYSTEM}/intel.icd"), "libigdrcl.so", "gpu", "gpus=1");
    assert_eq!(sandbox.platforms(), "gpu cpu");
    register(&sandbox, format!("{USER}/intel.icd"), "libmine.so", "mine", "");
    assert_eq!(sandbox.platforms(), "mine");
}
