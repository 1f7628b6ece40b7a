//! The diagnosis as text: the verdict and what to do first, then the evidence.

use anstyle::Style;
use clmux::discovery::Role;
use clmux::report::Search;

use super::binding::Binding;
use super::diagnosis::{Diagnosis, Entry, Place};
use super::findings::Finding;
use super::watch::Run;
use crate::outcome::Verdict;
use crate::probe::{Device, KernelTest};
use crate::terminal::{BAD, BOLD, Cell, FAINT, GOOD, ODD, PLAIN, Page, cell, count};

pub fn of(diagnosis: &Diagnosis) -> Page {
    let mut page = Page::default();
    let devices = count(diagnosis.usable_devices(), "usable device");
    let problems = count(diagnosis.problems.len(), "problem");
    match (diagnosis.healthy, diagnosis.usable_devices()) {
        (true, _) => page.heading(GOOD, format_args!("OpenCL works: {devices}.")),
        (false, 0) => page.heading(BAD, format_args!("OpenCL doesn't work: {problems}.")),
        (false, _) => page.heading(BAD, format_args!("OpenCL has {problems}, and {devices}.")),
    }
    for (style, findings) in [(BAD, &diagnosis.problems), (ODD, &diagnosis.notes)] {
        findings.iter().for_each(|it| finding(&mut page, style, it));
    }
    let was_run = diagnosis.run.is_some();
    let title = if was_run { "Program, when started without clmux run" } else { "Program" };
    // After a run, it is no news that the shell which started it isn't linked to OpenCL.
    let program = diagnosis.program.iter().filter(|program| program.linked || !was_run);
    let sections = [
        ("Run", diagnosis.run.iter().flat_map(run).map(plain).collect()),
        ("Environment", diagnosis.environment.iter().cloned().map(plain).collect()),
        (title, program.flat_map(Binding::lines).map(plain).collect()),
        ("Devices", diagnosis.devices().map(|(_, it)| device(it)).collect()),
        ("Drivers", entries(&diagnosis.drivers)),
        ("Layers", entries(&diagnosis.layers)),
        ("Folders", diagnosis.places.iter().map(place).collect()),
    ];
    for (title, rows) in sections.into_iter().filter(|(_, rows)| !rows.is_empty()) {
        page.heading(BOLD, title);
        page.table(rows);
    }
    page
}

fn finding(page: &mut Page, style: Style, finding: &Finding) {
    page.heading(style, format_args!("{}: {}", finding.subject, finding.cause));
    page.line([cell(BOLD, "  Fix: "), cell(PLAIN, &finding.fix)]);
    if let Some(command) = &finding.command {
        page.line([cell(BOLD, "  Run: "), cell(PLAIN, command)]);
    }
    if let Some(workaround) = &finding.workaround {
        page.line([cell(BOLD, "  Or do without it: "), cell(PLAIN, workaround)]);
    }
    if let Some(cure) = &finding.cure {
        let what = if cure.library.is_some() { "registers it" } else { "switches it off" };
        page.line([cell(PLAIN, format_args!("  With --fix, doctor {what} for you."))]);
    }
    page.table(finding.details.iter().map(|detail| vec![cell(FAINT, detail)]).collect());
}

fn plain(line: String) -> Vec<Cell> {
    vec![cell(PLAIN, line)]
}

fn run(run: &Run) -> Vec<String> {
    let transcript = &run.transcript;
    let calls = count(transcript.calls as usize, "OpenCL call");
    let summary = format!("{} made {calls}, and ended with {}", run.command, run.status);
    let drivers = transcript.drivers.iter().map(|line| {
        format!("driver {}", line.split_once(". Fix: ").map_or(line.as_str(), |(what, _)| what))
    });
    let platforms = transcript
        .platforms
        .iter()
        .enumerate()
        .map(|(index, name)| format!("platform {index}: {name}"));
    [summary].into_iter().chain(drivers).chain(platforms).collect()
}

fn device(device: &Device) -> Vec<Cell> {
    let test = match &device.kernel {
        Some(KernelTest::Passed { .. }) => cell(GOOD, "kernel ok"),
        Some(KernelTest::NoCompiler) => cell(ODD, "no compiler to test"),
        Some(KernelTest::Failed { .. }) => cell(BAD, "kernel failed"),
        None => cell(FAINT, "hidden by CLMUX_DEVICES"),
    };
    vec![cell(PLAIN, device.label()), cell(PLAIN, &device.kind), test, cell(PLAIN, &device.name)]
}

fn entries(entries: &[Entry]) -> Vec<Vec<Cell>> {
    // Android's list is some twenty places to look for one driver.
    let is_only_a_place = |entry: &Entry| {
        entry.candidate.role == Role::Alternative
            && (matches!(entry.outcome.verdict, Verdict::NotInstalled | Verdict::Hidden)
                || entry.outcome.verdict.is_by_choice())
    };
    let mut is_listed =
        entries.iter().any(|it| it.candidate.role == Role::Alternative && !is_only_a_place(it));
    let shown = entries
        .iter()
        .filter(|it| !is_only_a_place(it) || !std::mem::replace(&mut is_listed, true));
    shown.flat_map(entry).collect()
}

fn entry(entry: &Entry) -> Vec<Vec<Cell>> {
    let (outcome, verdict) = (&entry.outcome, entry.outcome.verdict);
    let style = match verdict {
        Verdict::Ok => GOOD,
        _ if verdict.is_fault() => BAD,
        _ => FAINT,
    };
    let time = outcome.load_ms.map(|ms| format!("{ms:5.1} ms")).unwrap_or_default();
    let source = &entry.candidate.source;
    let mut rows = vec![vec![
        cell(PLAIN, &entry.name),
        cell(style, verdict),
        cell(FAINT, time),
        cell(PLAIN, source),
    ]];
    // A fault has been explained above, and the other verdicts say all there is.
    if verdict.is_by_choice()
        || matches!(
            verdict,
            Verdict::Hidden | Verdict::Duplicate | Verdict::PassedOver | Verdict::Twin
        )
    {
        rows.push(vec![cell(PLAIN, ""), cell(FAINT, outcome.cause())]);
    }
    rows
}

fn place(place: &Place) -> Vec<Cell> {
    let (style, result) = match place.search {
        Search::Done(_) => (PLAIN, place.result.as_str()),
        Search::Absent => (FAINT, place.result.as_str()),
        Search::Refused(_) => (ODD, "not searched"),
    };
    vec![cell(style, result), cell(style, format_args!("{} ({})", place.path, place.origin))]
}
