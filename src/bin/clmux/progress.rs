//! One line on a terminal that names what is being waited for.

use std::fmt::Display;
use std::io::{self, IsTerminal, Write};
use std::sync::{Mutex, PoisonError};

use clmux::text::Printable;

/// The oldest is shown, since that is the one that may be stuck.
static TASKS: Mutex<Vec<String>> = Mutex::new(Vec::new());

/// Work that is under way until this is dropped.
pub struct Task(String);

impl Task {
    pub fn new(text: impl Display) -> Self {
        let text = format!("{}...", Printable(text));
        update(|tasks| tasks.push(text.clone()));
        Self(text)
    }
}

impl Drop for Task {
    fn drop(&mut self) {
        update(|tasks| tasks.retain(|task| *task != self.0));
    }
}

fn update(change: impl FnOnce(&mut Vec<String>)) {
    if io::stderr().is_terminal() && std::env::var_os("TERM").is_some_and(|term| term != "dumb") {
        let mut tasks = TASKS.lock().unwrap_or_else(PoisonError::into_inner);
        change(&mut tasks);
        // Wrapping is off meanwhile, so that one erase takes the whole text away.
        let line = format!("\x1b[K\x1b[?7l{}\x1b[?7h\r", tasks.first().map_or("", String::as_str));
        let _ = io::stderr().write_all(line.as_bytes());
    }
}
