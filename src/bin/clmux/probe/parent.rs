//! Runs one probe under a time limit, and collects what it said and how it ended.

use std::io::{self, BufRead, BufReader, Read, Write};
use std::net::Shutdown;
use std::os::fd::OwnedFd;
use std::os::unix::net::UnixStream;
use std::os::unix::process::CommandExt;
use std::process::{Command, ExitStatus};
use std::sync::mpsc::{self, Receiver};
use std::sync::{Arc, Mutex};
use std::time::{Duration, Instant};
use std::{fmt, thread};

use super::messages::{KernelTest, Listing, Message, Request, Stage, last_lines};
use crate::conditions::Conditions;
use crate::error::Result;
use crate::processes::kill_group;
use crate::progress::Task;
use crate::search::Search;

/// A kernel gets this many times the limit, since the driver has to compile it.
pub const KERNEL_FACTOR: u32 = 3;
const KEPT_OUTPUT: usize = 4096;

#[derive(Default)]
pub struct Answer {
    pub listing: Option<Listing>,
    pub kernels: Vec<KernelTest>,
    /// The number of devices that the other loader has, if one was asked.
    pub counted: Option<usize>,
    /// The last lines that the drivers printed.
    pub output: Vec<String>,
    pub death: Option<Death>,
}

pub struct Death {
    stage: Stage,
    /// Its status, or the limit that it ran into.
    end: std::result::Result<ExitStatus, Duration>,
    pub output: Vec<String>,
}

impl Death {
    pub fn is_hang(&self) -> bool {
        self.end.is_err()
    }

    pub fn is_in_kernel(&self) -> bool {
        self.stage == Stage::Kernel
    }
}

impl fmt::Display for Death {
    fn fmt(&self, f: &mut fmt::Formatter) -> fmt::Result {
        let when = match self.stage {
            Stage::Loading => "while starting",
            Stage::Listing => "while listing devices",
            Stage::Kernel => "while running a kernel",
            Stage::Exit => "as the program exited",
        };
        match self.end {
            Ok(status) if status.code().is_some() => {
                write!(f, "ended the program {when}, with {status}")
            }
            Ok(status) => write!(f, "crashed {when}, with {status}"),
            Err(limit) => write!(f, "hung {when}: no answer in {:.1} s", limit.as_secs_f64()),
        }
    }
}

enum Event {
    Said(Message),
    Ended(io::Result<ExitStatus>),
}

pub fn ask(search: &Search, request: Request, limit: Duration) -> Result<Answer> {
    ask_under(&search.conditions, search, request, limit)
}

pub fn ask_under(
    conditions: &Conditions,
    search: &Search,
    mut request: Request,
    limit: Duration,
) -> Result<Answer> {
    let settings = &search.settings;
    request.program = settings.program.clone().map(Into::into);
    request.library = settings.library.clone().map(Into::into);
    request.environment = settings.environment.clone().map(Into::into);
    let mut command = clmux::os::own_command()?;
    request.restored = conditions.apply(&mut command);
    let is_logging = settings.log.to_level().is_some() || settings.trace.is_some();
    let probe = Probe::start(command, &request, is_logging)?;

    let mut answer = Answer::default();
    let (mut stage, mut allowed, mut since) = (Stage::Loading, limit, Instant::now());
    let mut _task = None;
    let end = loop {
        match probe.events.recv_timeout(allowed.saturating_sub(since.elapsed())) {
            Ok(Event::Said(Message::Listed(listing))) => answer.listing = Some(listing),
            Ok(Event::Said(Message::Tested(test))) => answer.kernels.push(test),
            Ok(Event::Said(Message::Counted(devices))) => answer.counted = Some(devices),
            // Loading and listing share one limit.
            Ok(Event::Said(Message::Entered(Stage::Listing))) => stage = Stage::Listing,
            Ok(Event::Said(Message::Entered(next))) => {
                (stage, allowed, since) = (next, limit, Instant::now());
                if stage == Stage::Kernel {
                    allowed *= KERNEL_FACTOR;
                    _task = None;
                    _task = kernel_task(&request, &answer);
                }
            }
            Ok(Event::Ended(status)) => break Ok(status?),
            Err(_) => {
                // Not waited for: a process that is stuck in a GPU's kernel driver may never die.
                kill_group(probe.id);
                break Err(allowed);
            }
        }
    };
    let output = probe.output.lock().map(|bytes| last_lines(&String::from_utf8_lossy(&bytes)));
    answer.output = output.unwrap_or_default();
    if !(stage == Stage::Exit && end.is_ok_and(|status| status.success())) {
        answer.death = Some(Death { stage, end, output: answer.output.clone() });
    }
    Ok(answer)
}

fn kernel_task(request: &Request, answer: &Answer) -> Option<Task> {
    let position = request.kernels_from? + answer.kernels.len();
    let (_, device) = answer.listing.as_ref()?.visible_devices().nth(position)?;
    let name = request.device.as_ref().unwrap_or(&device.name);
    Some(Task::new(format_args!("Running a kernel on {name}")))
}

struct Probe {
    id: u32,
    events: Receiver<Event>,
    /// The end of what it has printed.
    output: Arc<Mutex<Vec<u8>>>,
}

impl Probe {
    fn start(mut command: Command, request: &Request, is_logging: bool) -> io::Result<Self> {
        let request = serde_json::to_string(request)? + "\n";
        // Sockets, because they can be ended even while something that a driver forked holds them.
        let (messages, its_messages) = UnixStream::pair()?;
        let (printed, its_printed) = UnixStream::pair()?;
        let share = |socket: &UnixStream| socket.try_clone().map(OwnedFd::from);
        let mut child = command
            .arg("probe")
            .stdin(share(&its_messages)?)
            .stdout(share(&its_printed)?)
            .stderr(share(&its_printed)?)
            .process_group(0)
            .spawn()?;
        let (sender, events) = mpsc::channel();
        let probe = Self { id: child.id(), events, output: Arc::default() };

        let (said, output) = (sender.clone(), probe.output.clone());
        let readers = [
            thread::spawn(move || {
                let _ = (&messages).write_all(request.as_bytes());
                for line in BufReader::new(messages).lines().map_while(io::Result::ok) {
                    if let Ok(message) = serde_json::from_str(&line) {
                        let _ = said.send(Event::Said(message));
                    }
                }
            }),
            thread::spawn(move || keep_end(printed, &output, is_logging)),
        ];
        thread::spawn(move || {
            let status = child.wait();
            kill_group(child.id());
            for (socket, reader) in [its_messages, its_printed].into_iter().zip(readers) {
                let _ = socket.shutdown(Shutdown::Write);
                let _ = reader.join();
            }
            let _ = sender.send(Event::Ended(status));
        });
        Ok(probe)
    }
}

fn keep_end(mut printed: UnixStream, output: &Mutex<Vec<u8>>, is_logging: bool) {
    let mut buffer = [0; KEPT_OUTPUT];
    while let (Ok(length @ 1..), Ok(mut kept)) = (printed.read(&mut buffer), output.lock()) {
        if is_logging {
            let _ = io::stderr().write_all(&buffer[..length]);
        }
        kept.extend(&buffer[..length]);
        let surplus = kept.len().saturating_sub(KEPT_OUTPUT);
        kept.drain(..surplus);
    }
}
