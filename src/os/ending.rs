//! Work that waits for the very end of the process, after the program's global destructors.

use once_cell::race::OnceBox;

static HANDLER: OnceBox<fn()> = OnceBox::new();

/// Sets the one function that runs at the end.
pub fn at_end(handler: fn()) {
    HANDLER.get_or_init(|| Box::new(handler));
}

pub(super) extern "C" fn end() {
    if let Some(handler) = HANDLER.get() {
        handler();
    }
}

/// For a constructor to call. Exit handlers run in reverse order, so this one runs late.
#[allow(dead_code, reason = "Linux has a destructor instead")]
pub(super) extern "C" fn end_at_exit() {
    // SAFETY: the system runs or drops a library's handlers before it unloads the library.
    unsafe { libc::atexit(end) };
}
