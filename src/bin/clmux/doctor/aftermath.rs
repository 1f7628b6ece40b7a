//! The findings about a command that `--run` has watched.

use super::diagnosis::Entry;
use super::findings::{Finding, Findings, detail};
use super::registration;
use super::trials::Inquiry;
use super::watch::{Failure, Inside, Run};
use crate::outcome::Verdict;
use crate::terminal::count;

pub fn judge(inquiry: &Inquiry, run: &Run, findings: &mut Findings) {
    let (transcript, has_failed) = (&run.transcript, !run.status.success());
    let mut found = Findings::default();
    if !transcript.started {
        let cause = format!("it made no OpenCL call on clmux, and ended with {}", run.status);
        let fix = "see its own messages. It may never have reached OpenCL, or may open another loader \
                   by its full path, clear the environment or redirect standard error";
        found.add(has_failed, [Finding::new("Run", cause, fix)]);
    }
    // A healthy program may well exit while one of its threads is in a call.
    let inside = transcript.inside().filter(|it| has_failed || matches!(it, Inside::Library(_)));
    if let Some(inside) = &inside {
        found.add(has_failed, [stopped(inquiry, run, inside)]);
    }
    found.add(true, transcript.drivers.iter().filter_map(|line| lost_driver(inquiry, line)));
    if transcript.started && transcript.platforms.is_empty() && inside.is_none() {
        let has_cause = !(found.problems.is_empty() && findings.problems.is_empty());
        let fix = match has_cause {
            true => "mend the other problems shown here",
            false => {
                "the drivers work outside it, so look for a variable that it or its script sets"
            }
        };
        found.add(true, [Finding::new("Run", "it got no OpenCL platform", fix)]);
    } else if !transcript.first_failures.is_empty() {
        found.add(has_failed, [failed_calls(run)]);
    } else if has_failed && transcript.started && inside.is_none() {
        let cause = format!("it ended with {}, outside OpenCL, and no call had failed", run.status);
        let fix = "see its own messages. A kernel that writes outside its buffers can also crash a program later";
        found.add(true, [Finding::new("Run", cause, fix)]);
    }
    // What happened in the program comes first.
    findings.problems.splice(..0, found.problems);
    findings.notes.splice(..0, found.notes);
}

fn stopped(inquiry: &Inquiry, run: &Run, inside: &Inside) -> Finding {
    let diagnosis = inquiry.diagnosis;
    let (place, driver, fix, call) = match *inside {
        Inside::Library(path) => {
            let is_it = |driver: &&Entry| driver.library.as_deref() == Some(path);
            let fix = "unless the driver also fails by itself, it clashes with a library that the program has \
                 opened, such as the LLVM in Mesa's OpenGL: use a driver that was built with the same one".into();
            (format!("while {inside}"), diagnosis.drivers.iter().find(is_it), fix, None)
        }
        Inside::Call { text, platform } => {
            let mut named =
                diagnosis.platforms.iter().filter(|it| Some(it.name.as_str()) == platform);
            let on = platform.map(|name| format!(", on the platform {name}")).unwrap_or_default();
            let fix = format!(
                "check that call's arguments and the kernels queued before it; `clmux trace {}` shows more",
                run.command
            );
            let driver = named.next().and_then(|platform| diagnosis.driver_of(platform));
            (format!("{inside}{on}"), driver, fix, Some(detail("call", text)))
        }
    };
    let of_driver = driver.map(|driver| format!(" (driver {})", driver.name)).unwrap_or_default();
    let cause = match (run.hung_after_seconds, run.signal) {
        (Some(limit), _) => {
            format!("it hung {place}{of_driver}: no answer in {limit:.1} s, so it was ended")
        }
        (None, signal) if run.was_interrupted || signal == Some(libc::SIGINT) => {
            format!("it was interrupted {place}{of_driver}")
        }
        (None, _) if run.status.success() => {
            format!("it succeeded, but one of its processes stopped {place}{of_driver}")
        }
        (None, _) => format!("it died {place}{of_driver}, with {}", run.status),
    };
    let slow =
        run.hung_after_seconds.map(|_| detail("if slow", "give it more time with --timeout"));
    Finding {
        workaround: driver.map(|driver| registration::exclude(inquiry, &[driver])),
        ..Finding::new("Run", cause, fix).with_details(call.into_iter().chain(slow))
    }
}

/// A driver that failed inside the program, although it doesn't in a probe.
fn lost_driver(inquiry: &Inquiry, line: &str) -> Option<Finding> {
    let (source, reason) = line.split_once(": skipped: ")?;
    let (cause, fix) = reason.rsplit_once(". Fix: ")?;
    let is_it = |driver: &&Entry| {
        source.starts_with(&format!("{} from {}", driver.name, driver.candidate.source))
    };
    let driver = inquiry.diagnosis.drivers_with(Verdict::Ok).find(is_it)?;
    let cause = format!("it works by itself, but was left out of the program: {cause}");
    Some(Finding::new(driver.subject(), cause, fix).with_details(driver.whereabouts()))
}

fn failed_calls(run: &Run) -> Finding {
    let transcript = &run.transcript;
    let lines = |label, failure: &Failure| {
        let explanation = failure.explanation.iter().map(|line| detail("", line));
        [detail(label, &failure.call)].into_iter().chain(explanation).collect::<Vec<_>>()
    };
    let first = transcript.first_failures.iter().flat_map(|failure| lines("failed", failure));
    let last = transcript.last_failure.iter().flat_map(|failure| lines("last", failure));
    let failed = count(transcript.failed_calls as usize, "OpenCL call");
    let fix = match run.status.success() {
        true => "none, if its results are right: programs often ask for what a device may lack",
        false => "start with these calls. The last one is often the error that it gave up on",
    };
    Finding::new("Run", format!("{failed} failed, and it ended with {}", run.status), fix)
        .with_details(first.chain(last))
}
