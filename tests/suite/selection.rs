//! `CLMUX_DRIVERS`.

use crate::support::Sandbox;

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
