//! `clmux doctor --run`: runs a command on clmux, and records what happens inside it.

mod interrupts;
mod separate;
mod transcript;

use std::ffi::OsString;
use std::os::unix::process::ExitStatusExt;
use std::process::ExitStatus;
use std::sync::mpsc::{self, RecvTimeoutError};
use std::time::{Duration, Instant};
use std::{io, mem, thread};

use interrupts::Interrupts;
use serde::Serialize;
pub use transcript::{Failure, Inside, Transcript};

use crate::arguments::Options;
use crate::error::Result;
use crate::probe::KERNEL_FACTOR;
use crate::processes::{has_ended, kill_with_descendants};
use crate::terminal::complain;
use crate::{run, shell};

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
    thread::spawn(move || separate::separate(reader, |line| drop(lines.send(Event::Line(line)))));
    thread::spawn(move || sender.send(Event::Ended(child.wait())));

    let (mut transcript, mut hung_after) = (Transcript::default(), None);
    let (mut was_interrupted, mut heard) = (false, Instant::now());
    let (mut has_told_of_wait, mut has_told_of_ctrl_c) = (false, false);
    let status = loop {
        match events.recv_timeout(TICK) {
            Ok(Event::Line(line)) => {
                transcript.read(&line);
                interrupts.reset();
                (heard, has_told_of_ctrl_c) = (Instant::now(), false);
                continue;
            }
            Ok(Event::Ended(status)) => break status?,
            Err(RecvTimeoutError::Timeout) if hung_after.is_some() || was_interrupted => continue,
            Err(RecvTimeoutError::Timeout) => {}
            Err(error) => return Err(error.into()),
        }
        // Outside OpenCL a program may take as long as it likes.
        let Some(inside) = transcript.inside_a_live_process(has_ended) else { continue };
        // A long kernel looks just like a hang, so only the user can set a limit for it.
        let (allowed, must_be_short) = match inside {
            Inside::Library(_) => (limit, true),
            Inside::Call { .. } => (limit * KERNEL_FACTOR, false),
        };
        match interrupts.count() {
            2.. => {
                was_interrupted = true;
                kill_with_descendants(id);
            }
            // Python, for one, acts on Ctrl-C only once the call has returned.
            1 if !mem::replace(&mut has_told_of_ctrl_c, true) => {
                complain(format_args!(
                    "the command is still {inside}; press Ctrl-C again to kill it"
                ));
            }
            _ if heard.elapsed() < allowed => {}
            _ if must_be_short || options.timeout.is_some() => {
                hung_after = Some(allowed);
                kill_with_descendants(id);
            }
            _ if !mem::replace(&mut has_told_of_wait, true) => complain(format_args!(
                "the command has been {inside} for {} s; if it hangs, press Ctrl-C",
                allowed.as_secs()
            )),
            _ => {}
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
