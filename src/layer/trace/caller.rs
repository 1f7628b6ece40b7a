//! Which program, process and thread made a call.

use std::sync::atomic::Ordering::Relaxed;
use std::sync::atomic::{AtomicU32, AtomicUsize};

use crate::os;

/// Kept here because asking for it is a system call.
static PROCESS: AtomicU32 = AtomicU32::new(0);

pub const MAX_THREADS: usize = 1024;

/// The threads seen so far, followed by zeros. A thread-local variable would crash in a library that
/// a static program has opened.
static THREADS: [AtomicUsize; MAX_THREADS] = [const { AtomicUsize::new(0) }; _];

/// Runs when the trace begins, and again in the child after a `fork`.
pub fn begin_process() {
    PROCESS.store(std::process::id(), Relaxed);
    THREADS.iter().for_each(|seen| seen.store(0, Relaxed));
}

pub fn process() -> u32 {
    PROCESS.load(Relaxed)
}

pub fn program_name() -> String {
    let path = os::program_path().unwrap_or_default();
    path.file_name().map_or("the program".into(), |name| name.to_string_lossy().into())
}

/// Threads are numbered from 1, in the order in which they first appear in the trace. A new thread
/// may get the number of one that has ended, and threads that the table has no room for get 0.
pub fn thread() -> u32 {
    // SAFETY: takes no argument and cannot fail.
    let this = unsafe { libc::pthread_self() } as usize;
    let is_this = |seen: &AtomicUsize| match seen.load(Relaxed) {
        0 => seen.compare_exchange(0, this, Relaxed, Relaxed).is_ok(),
        other => other == this,
    };
    THREADS.iter().position(is_this).map_or(0, |index| index as u32 + 1)
}
