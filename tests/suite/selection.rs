//! The user's choice of drivers: `CLMUX_DRIVERS`, and the empty files that switch drivers off.

use std::path::PathBuf;

use crate::discovery::{SYSTEM, USER};
use crate::support::{Sandbox, build};

/// Checks the platforms, and that no other driver was so much as opened.
fn expect(patterns: &str, expected: &str) {
    let sandbox = Sandbox::new();
    for (name, options) in
        [("mesa", "cpus=0"), ("nvidia", "gpus=1"), ("pocl", ""), ("Rusticl", "gpus=2")]
    {
        sandbox.driver(name, &format!("chatty {options}"));
    }
    let lines = sandbox.probe("platforms").env("CLMUX_DRIVERS", patterns).lines();
    assert_eq!(lines.last().unwrap(), expected);
    for opened in lines.iter().filter_map(|line| line.strip_suffix(": load")) {
        assert!(expected.contains(opened), "{opened} was opened");
    }
}

cases! {
    unset: expect("", "Rusticl nvidia pocl mesa");
    only_those_in_that_order: expect("pocl,nvidia", "pocl nvidia");
    all_but_those: expect("!mesa,!rusticl", "nvidia pocl");
    one_first: expect("pocl,*", "pocl Rusticl nvidia mesa");
    one_last: expect("*,rusticl", "nvidia pocl mesa Rusticl");
    case_and_blanks: expect(" POCL , ,NVidia,", "pocl nvidia");
    wildcards: expect("m?sa,*cl", "mesa Rusticl pocl");
    a_veto_wins: expect("*cl,!pocl", "Rusticl");
    whole_names_only: expect("poc", "-1001 with 0");
}

#[test]
fn libraries_are_named_without_lib_and_suffixes_and_selection_outranks_filenames() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "");
    let named = sandbox.library("libpocl.so.2.1", "name=pocl");
    let run = |patterns| {
        sandbox.probe("platforms").env("OCL_ICD_FILENAMES", &named).env("CLMUX_DRIVERS", patterns)
    };
    assert_eq!(run("!pocl").lines(), ["a"]);
    assert_eq!(run("a,pocl").lines(), ["a pocl"]);
}

#[test]
fn the_report_names_the_setting() {
    let sandbox = Sandbox::new();
    sandbox.driver("a", "");
    sandbox.driver("b", "");
    let report = sandbox.probe("report").env("CLMUX_DRIVERS", "!a,typo").lines().join("\n");
    for said in [
        "excluded by !a in CLMUX_DRIVERS",
        "not named in CLMUX_DRIVERS",
        "\"typo\" in CLMUX_DRIVERS matches no driver",
    ] {
        assert!(report.contains(said), "{report}");
    }
}

/// Checks the platforms with `name` excluded, and then with it switched off.
fn without(sandbox: &Sandbox, name: &str, expected: &str) {
    let run = sandbox.probe("platforms").env("CLMUX_DRIVERS", format!("!{name}"));
    assert_eq!(run.lines(), [expected]);
    let switch = sandbox.write(format!("{USER}/{name}.icd"), "");
    assert_eq!(sandbox.platforms(), expected);
    std::fs::remove_file(switch).unwrap();
}

/// Two files reach one library by these names, which may be made from its path.
fn stays_out(first: impl Fn(&Sandbox) -> PathBuf, second: impl Fn(&Sandbox) -> PathBuf) {
    let sandbox = Sandbox::simulating("linux");
    sandbox.library("lib/libgpu.so.1", "name=gpu");
    sandbox.entry(format!("{SYSTEM}/first.icd"), first(&sandbox));
    sandbox.entry(format!("{SYSTEM}/second.icd"), second(&sandbox));
    sandbox.driver_in(format!("{SYSTEM}/z.icd"), "other", "");
    assert_eq!(sandbox.platforms(), "gpu other");
    without(&sandbox, "first", "other");
    without(&sandbox, "second", "other");
}

fn by_path(sandbox: &Sandbox) -> PathBuf {
    sandbox.path("lib/libgpu.so.1")
}

cases! {
    one_path_twice: stays_out(by_path, by_path);
    a_path_and_a_link: stays_out(by_path, |sandbox| sandbox.link(by_path(sandbox), "opt/any.so"));
    a_path_and_a_bare_name: stays_out(by_path, |_| "libgpu.so.1".into());
    a_path_and_a_token: stays_out(by_path, |_| "$ORIGIN/libgpu.so.1".into());
    a_path_and_a_forwarder: {
        let sandbox = Sandbox::simulating("linux");
        let link = format!("-Wl,--no-as-needed,{}", sandbox.driver_in(format!("{SYSTEM}/a.icd"), "gpu", "").display());
        sandbox.entry(format!("{SYSTEM}/b.icd"), sandbox.layer("forwarder", &link));
        sandbox.driver_in(format!("{SYSTEM}/z.icd"), "other", "");
        without(&sandbox, "a", "other");
    };
    a_path_and_the_lib_token: stays_out(by_path, |sandbox| {
        let multiarch = format!("lib/{}-linux-gnu", std::env::consts::ARCH);
        sandbox.link(by_path(sandbox), format!("opt/{multiarch}/libgpu.so"));
        sandbox.path("opt/$LIB/libgpu.so")
    });
    two_bare_names: stays_out(|_| "libgpu.so.1".into(), |sandbox| {
        sandbox.link("libgpu.so.1", "lib/libgpu.so");
        "libgpu.so".into()
    });
}

#[test]
fn a_bare_name_is_followed_through_the_linker_s_cache() {
    let sandbox = Sandbox::simulating("linux");
    sandbox.copy("/etc/ld.so.cache", "root/etc/ld.so.cache");
    sandbox.entry(format!("{SYSTEM}/bare.icd"), "libpocl.so.2");
    sandbox.entry(format!("{SYSTEM}/path.icd"), build::system_library("libpocl.so.2"));
    let report = sandbox.probe("report").env("CLMUX_DRIVERS", "!bare").lines().join("\n");
    assert_eq!(report.matches("excluded by !bare").count(), 2, "{report}");
}

#[test]
fn another_build_with_the_same_file_name_is_another_driver() {
    let sandbox = Sandbox::simulating("linux");
    sandbox.library("lib/libpocl.so.2", "name=packaged");
    sandbox.entry(format!("{SYSTEM}/pocl.icd"), "libpocl.so.2");
    sandbox.entry(format!("{SYSTEM}/mine.icd"), sandbox.library("src/libpocl.so.2", "name=mine"));
    without(&sandbox, "pocl", "mine");
    without(&sandbox, "mine", "packaged");
}

#[test]
fn a_name_without_its_version_covers_every_release() {
    let sandbox = Sandbox::simulating("linux");
    sandbox.driver_in(format!("{SYSTEM}/amdocl64_60103_122.icd"), "old", "");
    sandbox.driver_in(format!("{SYSTEM}/amdocl64_60200_66.icd"), "new", "");
    sandbox.driver_in(format!("{SYSTEM}/amdocl64_pro.icd"), "pro", "");
    without(&sandbox, "amdocl64", "pro");
    without(&sandbox, "amdocl64_60103_122", "new pro");
    assert_eq!(sandbox.probe("platforms").env("CLMUX_DRIVERS", "amdocl64").lines(), ["old new"]);
}

#[test]
fn a_variable_that_names_a_library_outweighs_a_switch_but_not_an_exclusion() {
    let sandbox = Sandbox::simulating("linux");
    let library = sandbox.driver_in(format!("{SYSTEM}/a.icd"), "gpu", "");
    sandbox.write(format!("{USER}/a.icd"), "");
    let run = || sandbox.probe("platforms").env("OCL_ICD_FILENAMES", &library);
    assert_eq!(run().lines(), ["gpu"]);
    assert_eq!(run().env("CLMUX_DRIVERS", "!a").lines(), ["-1001 with 0"]);
}
