//! The variables of other loaders that steer the search.

use super::{FILENAMES, LIBRARY_PREFIX, SYSTEM, VENDORS, linux};
use crate::support::{Run, Sandbox};

const VENDOR_PATH: &str = "OPENCL_VENDOR_PATH";

/// With drivers in `one`, `two`, the system's folder and NVIDIA's place. `@` is the sandbox.
fn with_variables(variables: &[(&str, &str)], expected: &str) {
    let sandbox = linux();
    sandbox.driver_in("one/a.icd", "one", "");
    sandbox.driver_in("two/b.icd", "two", "gpus=1");
    sandbox.driver_in("with:colon/c.icd", "colon", "");
    sandbox.driver_in("here.icd", "here", "");
    sandbox.driver_in(format!("{SYSTEM}/a.icd"), "system", "");
    sandbox.library("lib/libnvidia-opencl.so.1", "name=nvidia");
    let set = |run: Run, (name, value): &(&str, &str)| {
        run.env(name, value.replace('@', sandbox.path("").to_str().unwrap()))
    };
    assert_eq!(variables.iter().fold(sandbox.probe("platforms"), set).lines(), [expected]);
}

cases! {
    vendors_names_a_folder: with_variables(&[(VENDORS, "@one"), (VENDOR_PATH, "@two")], "one");
    vendors_names_folders: with_variables(&[(VENDORS, "@one::two/:@gone/")], "two one");
    vendors_names_a_folder_with_a_colon: with_variables(&[(VENDORS, "@with:colon")], "colon");
    vendors_names_a_file: with_variables(&[(VENDORS, "@two/b.icd")], "two");
    vendors_names_a_file_in_the_system_s_folder: with_variables(&[(VENDORS, "a.icd")], "system");
    vendors_names_a_file_in_the_vendor_path: with_variables(&[(VENDORS, "a.icd"), (VENDOR_PATH, "@one")], "one");
    vendors_names_a_file_in_the_working_directory: with_variables(&[(VENDORS, "here.icd")], "here");
    vendors_names_a_library: with_variables(&[(VENDORS, "@drivers/libtwo.so")], "two");
    vendors_names_a_bare_library: with_variables(&[(VENDORS, "libnvidia-opencl.so.1")], "nvidia");
    vendors_names_nothing_there: with_variables(&[(VENDORS, "@gone")], "-1001 with 0");
    vendors_is_empty: with_variables(&[(VENDORS, "")], "system nvidia");
    vendor_path_replaces_the_search: with_variables(&[(VENDORS, ""), (VENDOR_PATH, "@one")], "one");
    filenames_stay_first_in_their_order:
        with_variables(&[(FILENAMES, ":@drivers/libone.so::gone.so:@drivers/libhere.so:"), (VENDORS, "@two")], "one here two");
    filenames_add_to_the_search: with_variables(&[(FILENAMES, "libnvidia-opencl.so.1")], "nvidia system");
    variables_that_ask_for_what_we_do_anyway: with_variables(
        &[("OCL_ICD_ASSUME_ICD_EXTENSION", "1"), ("OCL_ICD_DISABLE_DYNAMIC_LIBRARY_UNLOADING", "1")],
        "system nvidia",
    );
}

#[test]
fn vendors_names_a_file_in_the_loader_s_own_prefix() {
    let sandbox = linux();
    sandbox.driver_in(format!("{LIBRARY_PREFIX}/a.icd"), "conda", "");
    assert_eq!(sandbox.probe("platforms").env(VENDORS, "a.icd").lines(), ["conda"]);
}

#[test]
fn vendors_names_conda_s_folder_with_its_link_to_the_system_s() {
    let sandbox = linux();
    sandbox.driver_in(format!("{LIBRARY_PREFIX}/a.icd"), "conda", "");
    sandbox.link(sandbox.path(SYSTEM), format!("{LIBRARY_PREFIX}/ocl-icd-system"));
    sandbox.driver_in(format!("{SYSTEM}/b.icd"), "system", "");
    sandbox.driver_in(format!("{SYSTEM}/parked/c.icd"), "parked", "");
    let platforms = |folder| sandbox.probe("platforms").env(VENDORS, sandbox.path(folder)).lines();
    assert_eq!(platforms(LIBRARY_PREFIX), ["conda system"]);
    assert_eq!(platforms(SYSTEM), ["system"]);
}

#[test]
fn pyopencl_s_folder_is_read_beside_one_that_a_variable_names() {
    let sandbox = Sandbox::new();
    sandbox.driver("named", "");
    sandbox.driver_in("wheel/.libs/pocl.icd", "pip", "");
    let run = sandbox.probe("platforms").env("PYOPENCL_HOME", sandbox.path("wheel"));
    assert_eq!(run.lines(), ["named pip"]);
}

#[test]
fn a_value_that_is_not_understood_is_reported() {
    let sandbox = Sandbox::new();
    let report = sandbox.probe("report").env("OCL_ICD_DEBUG", "yes").lines().join("\n");
    assert!(report.contains("note: OCL_ICD_DEBUG=yes is ignored"), "{report}");
}
