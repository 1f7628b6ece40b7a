//! Colour, progress, hostile text, help, completions and the manual.

use std::fs;

use crate::machine::{Machine, SYSTEM, assert_has};
use crate::support::{Run, build};

fn on_terminal(machine: &Machine, arguments: &str) -> Run {
    build::provide(&["packages", "bsdutils"]);
    let script = machine.enter(Run::new("script")).env("CLMUX", &machine.command);
    script.args(["-qec", &format!("\"$CLMUX\" {arguments}"), "/dev/null"]).env("TERM", "xterm")
}

#[test]
fn colour_and_progress_are_for_terminals_only() {
    const GREEN: &str = "\x1b[32m";
    let machine = Machine::new();
    machine.install("a", "");
    let shown = on_terminal(&machine, "doctor").succeeds().stdout;
    assert_has(&shown, &[GREEN, "Checking", "a.icd..."]);
    assert!(
        !on_terminal(&machine, "doctor").env("NO_COLOR", "1").succeeds().stdout.contains(GREEN)
    );
    let piped = machine.clmux("doctor").env("TERM", "xterm").succeeds();
    assert!(!piped.stdout.contains('\x1b') && piped.stderr.is_empty());
}

#[test]
fn control_characters_from_files_and_drivers_never_reach_the_terminal() {
    let machine = Machine::simulating("linux");
    machine.install("name\x1b[2J\u{9b}", "");
    machine.install_as(format!("{SYSTEM}/file\x1b[2J.icd"), "b", "noisy does=crash at=load");
    for arguments in ["list", "doctor", "list --json", "doctor --json", "disable x"] {
        let shown = on_terminal(&machine, arguments).output().stdout;
        assert!(
            shown.contains("[2J") && !shown.contains("\x1b[2J") && !shown.contains('\u{9b}'),
            "{shown}"
        );
    }
}

#[test]
fn a_reader_that_has_left_is_no_error() {
    let machine = Machine::new();
    machine.install("a", "");
    let (reader, writer) = std::io::pipe().unwrap();
    drop(reader);
    let output = machine.clmux("doctor").command.stdout(writer).output().unwrap();
    assert!(output.status.success() && output.stderr.is_empty());
}

#[test]
fn help_completions_and_manual_have_the_public_subcommands_only() {
    let machine = Machine::new();
    machine.clmux("manual man").succeeds();
    let manual = fs::read_to_string(machine.path("man/clmux.1")).unwrap();
    let printed = ["--help", "completions bash", "completions zsh", "completions fish"]
        .map(|arguments| machine.clmux(arguments).succeeds().stdout);
    for text in printed.iter().chain([&manual]) {
        assert_has(text, &["list", "doctor", "run", "disable", "enable", "json"]);
        assert!(!text.contains("probe") && !text.contains("manual"), "{text}");
    }
    assert_has(&fs::read_to_string(machine.path("man/clmux-doctor.1")).unwrap(), &["timeout"]);
}

#[test]
fn help_fits_eighty_columns() {
    for action in ["", "list", "doctor", "run", "disable", "enable", "completions"] {
        for option in ["-h", "--help"] {
            let help = Machine::new().clmux(action).arg(option).succeeds().stdout;
            assert!(help.lines().all(|line| line.len() <= 80), "{help}");
        }
    }
}

#[test]
fn bash_completes_with_the_script() {
    let machine = Machine::new();
    let script = machine.clmux("completions bash").succeeds().stdout;
    let ask = "COMP_WORDS=(clmux doc); COMP_CWORD=1; _clmux clmux doc clmux; echo $COMPREPLY";
    assert_eq!(
        Run::new("bash").args(["-c", &format!("{script}\n{ask}")]).succeeds().stdout,
        "doctor\n"
    );
}

#[test]
fn a_wrong_command_line_is_trouble() {
    for arguments in ["docter", "run", "disable", "list --timeout 0", "doctor --timeout nan"] {
        assert_eq!(Machine::new().clmux(arguments).output().status.code(), Some(2), "{arguments}");
    }
}
