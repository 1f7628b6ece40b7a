//! Error numbers, most of which differ from 35 on.

use std::cell::Cell;
use std::ffi::{c_char, c_int};

use crate::translation::{Constants, Symbols};

pub(super) const ERRORS: Constants = Constants(&[
    (11, libc::EDEADLK),
    (35, libc::EAGAIN),
    (45, libc::ENOTSUP),
    (54, libc::ECONNRESET),
    (60, libc::ETIMEDOUT),
    (62, libc::ELOOP),
    (63, libc::ENAMETOOLONG),
    (66, libc::ENOTEMPTY),
    (78, libc::ENOSYS),
]);

pub fn symbols() -> Symbols {
    crate::symbols! { __error = location, strerror, strerror_r }
}

/// The program gets an `errno` of its own, which takes over any error that Linux's has gained.
unsafe extern "C" fn location() -> *mut c_int {
    thread_local! { static ERRNO: Cell<c_int> = const { Cell::new(0) } }
    let latest = libc::__errno_location().replace(0);
    if latest != 0 {
        ERRNO.set(ERRORS.to_macos(latest));
    }
    ERRNO.with(Cell::as_ptr)
}

unsafe extern "C" fn strerror(error: c_int) -> *mut c_char {
    libc::strerror(ERRORS.to_linux(error))
}

unsafe extern "C" fn strerror_r(error: c_int, text: *mut c_char, size: usize) -> c_int {
    libc::strerror_r(ERRORS.to_linux(error), text, size)
}
