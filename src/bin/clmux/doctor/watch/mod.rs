//! `clmux doctor --run`: runs a command on clmux, and records what happens inside it.

mod interrupts;
mod transcript;

use std::ffi::OsString;
use std::io::{self, PipeReader, Read, Write};
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::mpsc::{self, RecvTimeoutError, SyncSender};
use std::time::{Duration, Instant};
use std::{mem, thread};

use interrupts::Interrupts;
use serde::Serialize;
pub use transcript::{Failure, Inside, Transcript, function};

use crate::arguments::Options;
use crate::error::Result;
use crate::probe::KERNEL_FACTOR;
use crate::processes::{has_ended, kill_with_descendants};
use crate::terminal::complain;
use crate::{run, shell};

const MARK: &[u8] = b"clmux: ";
/// How long to go on reading after the command has ended, if a process that it left holds the pipe.
const LINGER: Duration = Duration::from_secs(2);
/// How often a silent command is looked at.
const TICK: Duration = Duration::from_millis(200);

#[derive(Serialize)]
pub struct Run {
    pub command: String,
    pub exit_status: Option<i32>,
    pub signal: Option<i32>,
    /// The limit that it ran into, after which we ended it.
    pub hung_after_seconds: Option<f64>,
    /// Whether we ended it because Ctrl-C had not.
    #[serde(skip)]
    pub was_interrupted: bool,
    #[serde(flatten)]
    pub transcript: Transcript,
    #[serde(skip)]
    pub status: ExitStatus,
}

enum Event {
    Line(String),
    Ended(io::Result<ExitStatus>),
}

/// With `--json`, the command's own output goes to standard error.
pub fn watch(words: &[OsString], options: &Options) -> Result<Run> {
    let limit = options.limit();
    let (reader, writer) = io::pipe()?;
    let mut command = run::on_clmux(words)?;
    run::warn_if_unreachable(&words[0]);
    // The log and the trace share one pipe, which keeps them in order and needs no disk space.
    command.env("CLMUX_LOG", "debug").env("CLMUX_TRACE", "calls").env_remove("CLMUX_TRACE_FILE");
    if options.json {
        command.stdout(io::stderr());
    }
    let spawned = command.stderr(writer).spawn();
    let mut child =
        spawned.map_err(|error| format!("can't run {}: {error}", words[0].display()))?;
    drop(command);

    // Ctrl-C is to end the command, after which we still say where it was.
    let interrupts = Interrupts::catch();
    let (sender, events) = mpsc::sync_channel(1024);
    let (lines, id) = (sender.clone(), child.id());
    thread::spawn(move || separate(reader, &lines));
    thread::spawn(move || sender.send(Event::Ended(child.wait())));

    let (mut transcript, mut hung_after) = (Transcript::default(), None);
    let (mut was_interrupted, mut has_told, mut heard) = (false, false, Instant::now());
    let status = loop {
        match events.recv_timeout(TICK) {
            Ok(Event::Line(line)) => {
                transcript.read(&line);
                interrupts.reset();
                heard = Instant::now();
                continue;
            }
            Ok(Event::Ended(status)) => break status?,
            Err(RecvTimeoutError::Timeout) if hung_after.is_some() || was_interrupted => continue,
            Err(RecvTimeoutError::Timeout) => {}
            Err(error) => return Err(error.into()),
        }
        // Outside OpenCL a program may take as long as it likes.
        let Some(inside) = transcript.inside_a_live_process(has_ended) else { continue };
        let allowed = match inside {
            Inside::Library(_) => limit,
            Inside::Call { .. } => limit * KERNEL_FACTOR,
        };
        // Python, for one, acts on Ctrl-C only once the call has returned.
        was_interrupted = interrupts.count() >= 2;
        match inside {
            _ if was_interrupted => kill_with_descendants(id),
            _ if heard.elapsed() < allowed => {}
            // A long kernel looks just like a hang, so only the user can set a limit for it.
            Inside::Call { text, .. } if options.timeout.is_none() => {
                if !mem::replace(&mut has_told, true) {
                    let (function, seconds) = (function(text), allowed.as_secs());
                    complain(format_args!(
                        "the command has been in {function} for {seconds} s; \
                         if it hangs, press Ctrl-C, twice if need be"
                    ));
                }
            }
            _ => {
                hung_after = Some(allowed);
                kill_with_descendants(id);
            }
        }
    };
    drop(interrupts);
    let ended = Instant::now();
    while let Ok(Event::Line(line)) = events.recv_timeout(LINGER)
        && ended.elapsed() < limit
    {
        transcript.read(&line);
    }
    Ok(Run {
        command: words.iter().map(shell::quote).collect::<Vec<_>>().join(" "),
        exit_status: status.code(),
        signal: status.signal(),
        hung_after_seconds: hung_after.map(|limit| limit.as_secs_f64()),
        was_interrupted,
        transcript,
        status,
    })
}

/// Sends on the library's lines, and gives everything else to our own standard error at once.
fn separate(mut pipe: PipeReader, lines: &SyncSender<Event>) {
    // The library writes each line whole, and this takes all that a pipe holds, so no read ends
    // inside a line's mark.
    let mut buffer = vec![0; 1 << 20];
    let mut pending = Vec::new();
    while let Ok(length @ 1..) = pipe.read(&mut buffer) {
        pending.extend(&buffer[..length]);
        let mut incomplete = Vec::new();
        for piece in pending.split_inclusive(|&byte| byte == b'\n') {
            let start = memchr::memmem::find_iter(piece, MARK)
                .find(|start| transcript::is_from_the_library(&piece[start + MARK.len()..]));
            let (its, ours) = piece.split_at(start.unwrap_or(piece.len()));
            let _ = io::stderr().write_all(its);
            match ours.strip_suffix(b"\n") {
                Some(line) => drop(
                    lines.send(Event::Line(String::from_utf8_lossy(&line[MARK.len()..]).into())),
                ),
                None => incomplete = ours.into(),
            }
        }
        pending = incomplete;
    }
}
