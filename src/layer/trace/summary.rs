//! The screen that is printed at exit.

use std::cmp::Reverse;

use super::caller;
use super::clock::Clock;
use super::line::{Amount, BYTES, BYTES_A_SECOND, Line, NANOSECONDS};
use super::objects::{Detail, Objects};
use super::shape::Kind;
use super::state::State;
use super::totals::{Failure, Tally, Totals, Work};
use crate::api::{SLOTS, Slot};
use crate::text::Printable;

/// The most rows of a table, so that the summary fits on a screen.
const KERNELS: usize = 10;
const OTHER_ROWS: usize = 5;
const NAME_WIDTH: usize = 34;

/// Gives nothing for a process that made no call, such as a child that only forked and exited.
pub fn summary(
    State { objects, totals, .. }: &State,
    clock: &Clock,
    program: &str,
) -> Option<String> {
    let calls @ 1.. = totals.calls.iter().map(|tally| tally.count).sum::<u64>() else {
        return None;
    };
    let mut page = Page(Line::new());
    page.line(&format!(
        "Summary of {} (process {}): {} in {}",
        Printable(program),
        caller::process(),
        counted(calls, "call"),
        time(clock.nanoseconds()),
    ));
    page.device(&totals.work);
    page.host(&totals.calls, clock.nanoseconds_per_tick());
    page.errors(totals);
    page.leaks(objects);
    Some(page.0.0)
}

fn time(nanoseconds: u64) -> String {
    Amount(nanoseconds, NANOSECONDS).to_string()
}

fn counted(count: u64, noun: &str) -> String {
    format!("{count} {noun}{}", if count == 1 { "" } else { "s" })
}

/// The cells for the total, the mean and the longest time.
fn times(tally: Tally) -> [String; 3] {
    match tally.time.checked_div(tally.count) {
        Some(mean) => [tally.time, mean, tally.longest].map(time),
        None => ["-"; 3].map(Into::into),
    }
}

/// A table's row, with the number that ranks it.
struct Row(u64, String, [String; 4]);

impl Row {
    fn new(rank: u64, name: &str, count: u64, [a, b, c]: [String; 3]) -> Self {
        Self(rank, name.into(), [count.to_string(), a, b, c])
    }
}

struct Page(Line);

impl Page {
    fn line(&mut self, text: &str) {
        self.0.text(format!("clmux: {text}").trim_end()).text("\n");
    }

    fn row(&mut self, name: &str, width: usize, [a, b, c, d]: [&str; 4]) {
        self.line(&format!("{name:<width$} {a:>8} {b:>11} {c:>11} {d:>10}"));
    }

    fn table(&mut self, title: &str, headings: [&str; 4], limit: usize, mut rows: Vec<Row>) {
        if rows.is_empty() {
            return;
        }
        // The standard sort would add several KiB to the library.
        let mut shown = Vec::new();
        while shown.len() < limit
            && let Some(first) = (0..rows.len()).min_by_key(|&index| Reverse(rows[index].0))
        {
            shown.push(rows.remove(first));
        }
        let width = shown.iter().map(|row| row.1.len()).fold(NAME_WIDTH - 2, usize::max) + 2;
        self.line("");
        self.row(title, width, headings);
        for Row(_, name, cells) in &shown {
            self.row(&format!("  {name}"), width, cells.each_ref().map(String::as_str));
        }
        if !rows.is_empty() {
            self.line(&format!("  and {} more", rows.len()));
        }
    }

    fn device(&mut self, all: &[Work]) {
        let (mut kernels, mut transfers, mut untimed) = (Vec::new(), Vec::new(), 0);
        for (index, work) in all.iter().enumerate().filter(|(_, work)| work.enqueued > 0) {
            let row = |cells| Row::new(work.timed.time, &work.name, work.enqueued, cells);
            let [total, mean, longest] = times(work.timed);
            untimed += work.enqueued.saturating_sub(work.timed.count);
            if index >= SLOTS {
                kernels.push(row([total, mean, longest]));
                continue;
            }
            let amount = |amount, units| {
                if amount == 0 { "-".into() } else { Amount(amount, units).to_string() }
            };
            let seconds = work.timed.time as f64 / 1e9;
            let rate =
                if seconds > 0.0 { (work.timed_bytes as f64 / seconds + 0.5) as u64 } else { 0 };
            transfers.push(row([total, amount(work.bytes, BYTES), amount(rate, BYTES_A_SECOND)]));
        }
        self.table("Kernels", ["Launches", "Device time", "Mean", "Longest"], KERNELS, kernels);
        self.table("Transfers", ["Count", "Device time", "Size", "Rate"], OTHER_ROWS, transfers);
        if untimed > 0 {
            self.line(&format!(
                "The times leave out {} that failed, didn't finish in time, or can't be profiled.",
                counted(untimed, "command")
            ));
        }
    }

    fn host(&mut self, calls: &[Tally], nanoseconds_per_tick: f64) {
        let in_nanoseconds = |ticks: u64| (ticks as f64 * nanoseconds_per_tick) as u64;
        let (mut builds, mut others) = (Vec::new(), Vec::new());
        for (&slot, &Tally { count, time, longest }) in Slot::ALL.iter().zip(calls) {
            let rows = match slot {
                _ if count == 0 => continue,
                Slot::clBuildProgram | Slot::clCompileProgram | Slot::clLinkProgram => &mut builds,
                _ => &mut others,
            };
            let tally =
                Tally { count, time: in_nanoseconds(time), longest: in_nanoseconds(longest) };
            rows.push(Row::new(time, slot.name(), count, times(tally)));
        }
        let headings = ["Count", "Host time", "Mean", "Longest"];
        self.table("Builds", headings, OTHER_ROWS, builds);
        self.table("Calls", headings, OTHER_ROWS, others);
    }

    fn errors(&mut self, totals: &Totals) {
        self.line("");
        self.line(if totals.failures.is_empty() { "Errors: none" } else { "Errors" });
        // The first errors are the likeliest causes of the rest.
        for &(failure, count) in totals.failures.iter().take(OTHER_ROWS) {
            let what = match failure {
                Failure::Call(slot, None) => format!("{} = NULL", slot.name()),
                Failure::Call(slot, Some(status)) => format!("{} = {status}", slot.name()),
                Failure::Command(work, status) => {
                    format!("{} ended with {status}", totals.name(work))
                }
            };
            self.line(&format!("  {what}, {}", counted(count, "time")));
        }
        if totals.failures.len() > OTHER_ROWS {
            self.line(&format!("  and {} more", totals.failures.len() - OTHER_ROWS));
        }
    }

    fn leaks(&mut self, objects: &Objects) {
        // By kind: its noun, how many there are, and their bytes.
        let mut kinds = [("", 0, 0_u64); Kind::COUNT];
        for object in objects.never_released() {
            let own = if matches!(object.detail, Detail::SubBuffer) { 0 } else { object.bytes };
            let (noun, count, bytes) = &mut kinds[object.kind as usize];
            (*noun, *count, *bytes) = (object.kind.noun(), *count + 1, bytes.saturating_add(own));
        }
        let mut list = String::new();
        for (noun, count, bytes) in kinds.into_iter().filter(|kind| kind.1 > 0) {
            list += if list.is_empty() { "" } else { ", " };
            list += &counted(count, noun);
            if bytes > 0 {
                list += &format!(" ({})", Amount(bytes, BYTES));
            }
        }
        self.line(&format!("Never released: {}", if list.is_empty() { "nothing" } else { &list }));
    }
}
