//! Passes on the signals that this command was started with ignored.
//!
//! Rust ignores SIGPIPE before `main`, and stops ignoring it in every child, so what we inherited
//! has to be recorded earlier and put back later. Rust leaves the mask of blocked signals alone.

use std::ffi::c_int;
use std::os::unix::process::CommandExt;
use std::process::Command;
use std::sync::atomic::{AtomicBool, Ordering};
use std::{mem, ptr};

/// The signals whose handling this command changes, and whether each was ignored at the start.
static WAS_IGNORED: [(c_int, AtomicBool); 2] =
    [(libc::SIGPIPE, AtomicBool::new(false)), (libc::SIGCHLD, AtomicBool::new(false))];

clmux::before_main!(record);

extern "C" fn record() {
    for (signal, was_ignored) in &WAS_IGNORED {
        // SAFETY: zeros are a valid record, and with no new action the call only fills it in.
        let action = unsafe {
            let mut action: libc::sigaction = mem::zeroed();
            libc::sigaction(*signal, ptr::null(), &mut action);
            action
        };
        was_ignored.store(action.sa_sigaction == libc::SIG_IGN, Ordering::Relaxed);
    }
}

pub fn pass_on(command: &mut Command) {
    let restore = || {
        for (signal, was_ignored) in &WAS_IGNORED {
            if was_ignored.load(Ordering::Relaxed) {
                // SAFETY: no handler is installed.
                unsafe { libc::signal(*signal, libc::SIG_IGN) };
            }
        }
        Ok(())
    };
    // SAFETY: `signal` may be called between fork and exec.
    unsafe { command.pre_exec(restore) };
}
