//! Which process and thread made a call.

use std::cell::Cell;
use std::sync::atomic::AtomicU32;
use std::sync::atomic::Ordering::Relaxed;

/// Kept here because asking for it is a system call.
static PROCESS: AtomicU32 = AtomicU32::new(0);
static THREADS: AtomicU32 = AtomicU32::new(0);

thread_local! {
    static THREAD: Cell<u32> = const { Cell::new(0) };
}

/// Runs when the trace begins, and again in the child after a `fork`.
pub fn begin_process() {
    PROCESS.store(std::process::id(), Relaxed);
    THREADS.store(0, Relaxed);
    THREAD.set(0);
}

pub fn process() -> u32 {
    PROCESS.load(Relaxed)
}

/// Threads are numbered from 1, in the order in which they first appear in the trace.
pub fn thread() -> u32 {
    if THREAD.get() == 0 {
        THREAD.set(THREADS.fetch_add(1, Relaxed).wrapping_add(1));
    }
    THREAD.get()
}
