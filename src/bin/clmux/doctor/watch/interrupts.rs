//! Counts presses of Ctrl-C, which would otherwise end us together with the command.

use std::ffi::c_int;
use std::sync::atomic::{AtomicUsize, Ordering};

static COUNT: AtomicUsize = AtomicUsize::new(0);

/// Puts the earlier setting back when it is dropped.
pub struct Interrupts(libc::sighandler_t);

impl Interrupts {
    pub fn catch() -> Self {
        extern "C" fn count(_: c_int) {
            COUNT.fetch_add(1, Ordering::Relaxed);
        }
        // SAFETY: the handler only adds to an atomic number.
        Self(unsafe { libc::signal(libc::SIGINT, count as *const () as libc::sighandler_t) })
    }

    pub fn count(&self) -> usize {
        COUNT.load(Ordering::Relaxed)
    }

    pub fn reset(&self) {
        COUNT.store(0, Ordering::Relaxed);
    }
}

impl Drop for Interrupts {
    fn drop(&mut self) {
        // SAFETY: this is the setting that we had before.
        unsafe { libc::signal(libc::SIGINT, self.0) };
    }
}
