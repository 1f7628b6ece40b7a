//! Writes calls and commands in Chrome's trace format, which Perfetto reads.
//!
//! The file is a JSON array. The format lets its closing bracket be missing, as it is after a crash.

use std::path::Path;

use super::caller;
use super::file::{Sharing, TraceFile};
use super::line::Line;
use super::state::{Command, End, Queue};
use crate::os::Output;

/// A queue's rows are shown as threads, whose numbers start here.
const FIRST_ROW: u64 = 1_000_000;
const ROWS_OF_A_QUEUE: usize = 100;

pub struct Timeline(pub TraceFile);

impl Timeline {
    pub fn new(pattern: &Path, complaints: Output) -> Self {
        Self(TraceFile::new(pattern, Sharing::Own(beginning), complaints))
    }

    pub fn begin_call(&self, time: u64, name: &str, arguments: &str) {
        self.call("B", time, name, "arguments", arguments);
    }

    pub fn end_call(&self, time: u64, name: &str, result: &str) {
        self.call("E", time, name, "result", result);
    }

    fn call(&self, phase: &str, time: u64, name: &str, key: &str, text: &str) {
        let mut line = Line::new();
        begin_event(line.text(",\n"), phase, name, caller::thread().into());
        line.text(r#","cat":"host","ts":"#).decimal(time, 3);
        line.text(r#","args":{""#).text(key).text(r#"":"#).json(text).text("}}");
        self.0.write(line.0.as_bytes());
    }

    pub fn finish(&self) {
        if self.0.is_open() {
            self.0.write(b"\n]\n");
            self.0.stop();
        }
    }
}

/// Adds a finished command's event to `line`, for the caller to write.
pub fn add_command(line: &mut Line, queue: &mut Queue, command: &Command, name: &str) {
    let End::Timed { queued, start, end } = command.end else { return };
    // The command was queued during its call. The offset changes only as far as that requires, so
    // it follows a drifting clock, and the gaps between commands stay true.
    let [least, most] = command.call.map(|time| time.wrapping_sub(queued) as i64);
    let offset = queue.track.offset.map_or(least, |offset| offset.min(most).max(least));
    queue.track.offset = Some(offset);
    let (duration, mut start) = (end - start, start.wrapping_add_signed(offset));

    // Perfetto drops a slice that partly overlaps another in the same row.
    let rows = &mut queue.track.rows;
    let row_limit = if queue.is_in_order { 1 } else { ROWS_OF_A_QUEUE };
    let row = rows.iter().position(|&busy| busy <= start).unwrap_or(rows.len().min(row_limit - 1));
    let thread = FIRST_ROW + u64::from(queue.number) * ROWS_OF_A_QUEUE as u64 + row as u64;
    if row == rows.len() {
        rows.push(0);
        let title = format!("Queue {} on {}", queue.number, queue.device_name);
        add_title(line.text(",\n"), "thread_name", thread, &title);
    }
    start = start.max(rows[row]);
    rows[row] = start.saturating_add(duration);

    begin_event(line.text(",\n"), "X", name, thread);
    line.text(r#","cat":"device","ts":"#).decimal(start, 3).text(r#","dur":"#).decimal(duration, 3);
    if command.bytes > 0 {
        line.text(r#","args":{"bytes":"#).number(command.bytes).text("}");
    }
    line.text("}");
}

fn beginning() -> String {
    let mut line = Line::new();
    add_title(line.text("[\n"), "process_name", 0, &caller::program_name());
    line.0
}

fn add_title(line: &mut Line, name: &str, thread: u64, title: &str) {
    begin_event(line, "M", name, thread);
    line.text(r#","args":{"name":"#).json(title).text("}}");
}

fn begin_event(line: &mut Line, phase: &str, name: &str, thread: u64) {
    line.text(r#"{"ph":""#).text(phase).text(r#"","name":"#).json(name);
    line.text(r#","pid":"#).number(caller::process().into()).text(r#","tid":"#).number(thread);
}
