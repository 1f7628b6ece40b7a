//! Puts a call into the trace's text and its timeline.

use super::ask::Driver;
use super::call::{Call, Outcome};
use super::caller;
use super::clock::Clock;
use super::describe::Describer;
use super::explain::explain;
use super::file::{Sharing, TraceFile};
use super::line::{Amount, Line, NANOSECONDS};
use super::lock::Lock;
use super::names::Names;
use super::state::State;
use super::timeline::Timeline;
use crate::os::Output;
use crate::settings::Trace;
use crate::text::Printable;

pub struct Printer {
    names: &'static Names,
    prints_calls: bool,
    prints_errors: bool,
    output: Output,
    pub file: Option<TraceFile>,
    pub timeline: Option<Timeline>,
}

impl Printer {
    pub fn new(trace: &Trace, names: &'static Names, output: Output) -> Self {
        let file = trace.file.as_ref().filter(|_| trace.errors || trace.summary);
        Self {
            names,
            prints_calls: trace.calls,
            prints_errors: trace.errors,
            output,
            file: file.map(|pattern| TraceFile::new(pattern, Sharing::Append, output)),
            timeline: trace.timeline.as_ref().map(|pattern| Timeline::new(pattern, output)),
        }
    }

    /// Whether calls that succeed are wanted too.
    #[inline(always)]
    pub fn shows_every_call(&self) -> bool {
        self.prints_calls || self.timeline.is_some()
    }

    pub fn print(&self, text: &str) {
        if !self.file.as_ref().is_some_and(|file| file.write(text.as_bytes())) {
            self.output.write(text.as_bytes());
        }
    }

    /// The call is about to be passed on.
    pub unsafe fn begin(&self, call: &Call, clock: &Clock, state: &Lock<State>) {
        let (time, name) = (clock.nanoseconds(), call.shape.slot.name());
        let mut line = Line::new();
        let start = begin_line(&mut line, time, "> ").text(name).text("(").0.len();
        // SAFETY: the caller's contract.
        state.with(|state| unsafe {
            Describer { line: &mut line, call, names: self.names, state }.arguments()
        });
        if let Some(timeline) = &self.timeline {
            timeline.begin_call(time, name, &line.0[start..]);
        }
        if self.prints_calls {
            self.print(&line.text(")\n").0);
        }
    }

    /// The call has returned.
    pub unsafe fn end(
        &self,
        call: &Call,
        outcome: &Outcome,
        clock: &Clock,
        driver: Driver,
        state: &Lock<State>,
    ) {
        let time = if self.shows_every_call() { outcome.ended } else { clock.nanoseconds() };
        let (name, has_failed) = (call.shape.slot.name(), outcome.has_failed);
        let mut line = Line::new();
        begin_line(&mut line, time, if has_failed { "! " } else { "< " }).text(name).text("(");
        let result_start = state.with(|state| {
            let mut describer = Describer { line: &mut line, call, names: self.names, state };
            // SAFETY: the caller's contract.
            unsafe { if has_failed { describer.arguments() } else { describer.outputs() } };
            let result_start = describer.line.text(") = ").0.len();
            describer.result(outcome);
            result_start
        });
        if let Some(timeline) = &self.timeline {
            timeline.end_call(time, name, &line.0[result_start..]);
        }
        if self.prints_calls {
            line.text(" [").amount(Amount(outcome.duration(), NANOSECONDS)).text("]");
        }
        if self.prints_calls || self.prints_errors && has_failed {
            self.print(&line.text("\n").0);
        }
        // The call's own line is out by now, in case the driver crashes on a question.
        if self.prints_errors && has_failed {
            let mut lines = Line::default();
            // SAFETY: the caller's contract.
            for finding in unsafe { explain(call, outcome, driver, state) } {
                begin_line(&mut lines, time, "| ").show(Printable(finding)).text("\n");
            }
            if !lines.0.is_empty() {
                self.print(&lines.0);
            }
        }
    }
}

fn begin_line<'a>(line: &'a mut Line, nanoseconds: u64, mark: &str) -> &'a mut Line {
    line.text("clmux: ").decimal(nanoseconds / 1000, 6);
    line.text(" [")
        .number(caller::process().into())
        .text(".")
        .number(caller::thread().into())
        .text("] ")
        .text(mark)
}
