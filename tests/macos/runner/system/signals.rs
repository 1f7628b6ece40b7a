//! Signals, some of which have other numbers.

use std::ffi::c_int;
use std::{mem, ptr};

use crate::translation::{Constants, Flags, Symbols, succeed};

const SIGNALS: Constants = Constants(&[
    (10, libc::SIGBUS),
    (12, libc::SIGSYS),
    (17, libc::SIGSTOP),
    (18, libc::SIGTSTP),
    (19, libc::SIGCONT),
    (20, libc::SIGCHLD),
    (30, libc::SIGUSR1),
    (31, libc::SIGUSR2),
]);
const ACTION: Flags =
    Flags(&[(0x2, libc::SA_RESTART), (0x4, libc::SA_RESETHAND), (0x40, libc::SA_SIGINFO)]);

/// macOS's `struct sigaction`.
#[repr(C)]
struct Action {
    handler: usize,
    mask: u32,
    flags: c_int,
}

pub fn symbols() -> Symbols {
    crate::symbols! {
        signal, sigaction, kill, killpg, raise, waitpid, sigemptyset, sigaddset, strsignal,
        // The caller sees an alternate stack in place, and leaves it at that.
        sigaltstack = succeed,
    }
}

unsafe extern "C" fn signal(signal: c_int, handler: usize) -> usize {
    libc::signal(SIGNALS.to_linux(signal), handler)
}

unsafe extern "C" fn sigaction(signal: c_int, new: Option<&Action>, old: *mut Action) -> c_int {
    let new = new.map(|new| libc::sigaction {
        sa_sigaction: new.handler,
        sa_flags: ACTION.to_linux(new.flags),
        ..mem::zeroed()
    });
    let (new, mut was) = (new.as_ref().map_or(ptr::null(), ptr::from_ref), mem::zeroed());
    let status = libc::sigaction(SIGNALS.to_linux(signal), new, &mut was);
    if !old.is_null() {
        old.write(Action {
            handler: was.sa_sigaction,
            mask: 0,
            flags: ACTION.to_macos(was.sa_flags),
        });
    }
    status
}

unsafe extern "C" fn kill(process: c_int, signal: c_int) -> c_int {
    libc::kill(process, SIGNALS.to_linux(signal))
}

unsafe extern "C" fn killpg(group: c_int, signal: c_int) -> c_int {
    kill(-group, signal)
}

unsafe extern "C" fn raise(signal: c_int) -> c_int {
    libc::raise(SIGNALS.to_linux(signal))
}

unsafe extern "C" fn strsignal(signal: c_int) -> *const libc::c_char {
    libc::strsignal(SIGNALS.to_linux(signal))
}

unsafe extern "C" fn waitpid(process: c_int, status: *mut c_int, options: c_int) -> c_int {
    let mut found = 0;
    let ended = libc::waitpid(process, &mut found, options);
    if libc::WIFSIGNALED(found) {
        found = SIGNALS.to_macos(libc::WTERMSIG(found));
    }
    if !status.is_null() {
        status.write(found);
    }
    ended
}

unsafe extern "C" fn sigemptyset(set: *mut u32) -> c_int {
    set.write(0);
    0
}

extern "C" fn sigaddset(set: &mut u32, signal: c_int) -> c_int {
    *set |= 1 << (signal - 1);
    0
}
